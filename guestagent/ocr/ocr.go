// Package ocr reads text from pixels with a local tesseract. It finds the phrases on a screen itself, turns each into
// enlarged black text on white, and remembers the reading by content, so only text never seen before costs any time.
package ocr

import (
	"context"
	"hash/maphash"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
)

const (
	// Tesseract's confidence runs from 0 to 100.
	sure     = 88 // No other language is tried.
	likely   = 72 // The same, for a long phrase.
	doubtful = 45 // A short word is taken for an icon, and a phrase for part of a picture.

	rememberedPhrases = 10_000
	mostProcesses     = 4
)

// Word is a run of characters between spaces.
type Word struct {
	Text       string
	Box        image.Rectangle
	Confidence int
}

// Phrase is words that stand together on one line, in reading order.
type Phrase []Word

// Text returns the words with spaces between them.
func (p Phrase) Text() string {
	texts := make([]string, len(p))
	for i, word := range p {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

// Box returns the box around the words.
func (p Phrase) Box() (box image.Rectangle) {
	for _, word := range p {
		box = box.Union(word.Box)
	}
	return box
}

// confidence is the mean over the phrase's characters.
func (p Phrase) confidence() int {
	sum, length := 0, 0
	for _, word := range p {
		sum += word.Confidence * word.Box.Dx()
		length += word.Box.Dx()
	}
	return sum / max(length, 1)
}

// certain reports whether the phrase is plainly in the script that it was read in. Names, paths and code are in no
// dictionary and score lower, but a long stretch of another script never scores even that.
func (p Phrase) certain() bool {
	return p.confidence() >= sure || (p.confidence() >= likely && len(p.Text()) >= 12)
}

// beats reports whether p, read in another language, is to be preferred to the first reading of the same pixels.
func (p Phrase) beats(first Phrase) bool {
	// Tesseract can be sure of a letter or two, and pass over the rest of a word that is in another script.
	if box := p.Box(); box.Dx() > box.Dy()*(utf8.RuneCountInString(p.Text())+1) {
		return false
	}
	// Between two poor readings, the likelier language wins.
	return p.confidence() > first.confidence() && (p.confidence() >= doubtful || len(withoutNoise(first)) == 0)
}

// Engine reads screens. It is safe for concurrent use, and starts no process until it has something to read.
type Engine struct {
	pool pool
	seed maphash.Seed

	mu        sync.Mutex
	installed []string
	// When recent is full it becomes older, so that what is still on the screen is never forgotten.
	recent, older map[sight]Phrase
}

type sight struct {
	content   uint64
	languages string
}

// New returns an Engine that has read nothing.
func New() *Engine { return &Engine{seed: maphash.MakeSeed(), recent: map[sight]Phrase{}} }

// Reset ends the idle processes and forgets every reading.
func (e *Engine) Reset() {
	e.pool.drain()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recent, e.older = map[sight]Phrase{}, nil
}

// Options narrow a reading.
type Options struct {
	// Languages are tesseract's codes, the likeliest first. None means English and Arabic.
	Languages []string
	// Skip are areas whose text is known already, or belongs to another window.
	Skip []image.Rectangle
	// Touching, unless empty, leaves out every phrase that does not overlap it.
	Touching image.Rectangle
}

// Read returns the phrases in img, row by row.
func (e *Engine) Read(ctx context.Context, img *image.RGBA, o Options) ([]Phrase, error) {
	languages, err := e.Languages(ctx, o.Languages)
	if err != nil || img.Rect.Empty() {
		return nil, err
	}
	lines := slices.DeleteFunc(findLines(img, o.Skip), func(line image.Rectangle) bool {
		return !o.Touching.Empty() && !line.Overlaps(o.Touching)
	})
	element.SortInRows(lines, func(line image.Rectangle) image.Rectangle { return line })
	phrases := make([]Phrase, len(lines))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostProcesses))
	for i, line := range lines {
		s := cut(img, line)
		key := sight{s.hash(e.seed), strings.Join(languages, "+")}
		if known, ok := e.recall(key); ok {
			phrases[i] = known.moved(line.Min)
			continue
		}
		group.Go(func() error {
			phrase, err := e.recognise(ctx, s, languages)
			if err == nil {
				e.remember(key, phrase)
				phrases[i] = phrase.moved(line.Min)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, failed(ctx, err)
	}
	return slices.DeleteFunc(phrases, func(p Phrase) bool { return len(p) == 0 }), nil
}

// recognise tries the first language alone, which is quick and reads it best, and the others only when in doubt.
func (e *Engine) recognise(ctx context.Context, s strip, languages []string) (Phrase, error) {
	best, err := e.pool.read(ctx, languages[0], s)
	if err != nil {
		return nil, err
	}
	if len(languages) > 1 && !best.certain() {
		other, err := e.pool.read(ctx, strings.Join(slices.Concat(languages[1:], languages[:1]), "+"), s)
		if err != nil {
			return nil, err
		}
		if other.beats(best) {
			best = other
		}
	}
	return withoutNoise(best), nil
}

// withoutNoise drops what icons and pictures are read as.
func withoutNoise(p Phrase) Phrase {
	letters := func(w Word) (n int) {
		for _, r := range w.Text {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				n++
			}
		}
		return n
	}
	icon := func(w Word) bool { return w.Confidence < doubtful && letters(w) <= 2 && w.Box.Dx() < 2*w.Box.Dy() }
	for len(p) > 0 && icon(p[0]) {
		p = p[1:]
	}
	for len(p) > 0 && icon(p[len(p)-1]) {
		p = p[:len(p)-1]
	}
	if !slices.ContainsFunc(p, func(w Word) bool { return letters(w) >= 4 || (letters(w) > 0 && w.Confidence >= doubtful) }) {
		return nil
	}
	return p
}

func (p Phrase) moved(by image.Point) Phrase {
	p = slices.Clone(p)
	for i := range p {
		p[i].Box = p[i].Box.Add(by)
	}
	return p
}

func (e *Engine) recall(key sight) (Phrase, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	phrase, ok := e.recent[key]
	if !ok {
		if phrase, ok = e.older[key]; ok {
			e.recent[key] = phrase
		}
	}
	return phrase, ok
}

func (e *Engine) remember(key sight, phrase Phrase) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.recent) >= rememberedPhrases {
		e.recent, e.older = map[sight]Phrase{}, e.recent
	}
	e.recent[key] = phrase
}
