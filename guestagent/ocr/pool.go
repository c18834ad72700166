package ocr

import (
	"context"
	"sync"
	"time"
)

// keepWarm is how long an unused process keeps its 30 MB of models.
const keepWarm = 3 * time.Minute

// hung is how long one phrase may take, which is a hundred times the usual, before its process is given up.
const hung = 10 * time.Second

// pool keeps idle tesseract processes, by the languages that they have loaded.
type pool struct {
	mu     sync.Mutex
	idle   map[string][]*tesseract
	expiry *time.Timer
}

// read has one process read s. One that died or hung while idle is replaced.
func (p *pool) read(ctx context.Context, languages string, s strip) (Phrase, error) {
	for ctx.Err() == nil {
		t := p.take(languages)
		fresh := t == nil
		if fresh {
			var err error
			if t, err = startTesseract(languages); err != nil {
				return nil, err
			}
		}
		bounded, cancel := context.WithTimeout(ctx, hung)
		words, err := t.read(bounded, s)
		cancel()
		if err == nil {
			p.put(languages, t)
			return words, nil
		}
		t.stop()
		if fresh {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (p *pool) take(languages string) *tesseract {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[languages]
	if len(idle) == 0 {
		return nil
	}
	p.idle[languages] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (p *pool) put(languages string, t *tesseract) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[string][]*tesseract{}
		p.expiry = time.AfterFunc(keepWarm, p.drain)
	}
	p.idle[languages] = append(p.idle[languages], t)
	p.expiry.Reset(keepWarm)
}

func (p *pool) drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		for _, t := range idle {
			t.stop()
		}
	}
	clear(p.idle)
}
