package reader

import (
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// readPixels adds the text in what can be seen of each window and is not in its tree.
func (r *Reader) readPixels(ctx context.Context, parts []*part, request wire.OutlineRequest) error {
	frame, err := r.desktop.Screen.Capture()
	if err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, limits.OCRTime)
	defer cancel()
	for _, p := range parts {
		var wanted region
		for _, picture := range p.undescribed {
			wanted = append(wanted.without(picture), p.exposed.within(picture)...)
		}
		if len(wanted) == 0 {
			continue
		}
		skip := append(wanted.outside(wanted.bounds()), p.textBoxes()...)
		phrases, err := r.OCR.Read(bounded, frame.RGBA(wanted.bounds()), ocr.Options{Languages: request.Languages, Skip: skip})
		if err != nil && bounded.Err() != nil && ctx.Err() == nil {
			return fault.New(fault.Timeout, "OCR had not finished after %v", limits.OCRTime).Try("Call again: it goes on from where it stopped.")
		} else if err != nil {
			return err
		}
		for _, phrase := range phrases {
			if p.describes(phrase) || (likeAnIcon(phrase) && len(p.toolbars.within(phrase.Box())) > 0) {
				continue
			}
			p.elements = append(p.elements, r.textElement(p, phrase, request.Languages, 0))
			for _, words := range matches(phrase, request.Query) {
				if len(words) < len(phrase) {
					p.elements = append(p.elements, r.textElement(p, words, request.Languages, 1))
				}
			}
		}
	}
	return nil
}

// describes reports whether the tree has the phrase already, at that place.
func (p *part) describes(phrase ocr.Phrase) bool {
	return slices.ContainsFunc(p.elements, func(e element.Element) bool {
		return e.Source != element.OCR && e.Box.Rectangle().Overlaps(phrase.Box().Intersect(p.overlay)) &&
			(strings.Contains(fold(e.Name+" "+e.Value), fold(phrase.Text())) || (len(e.Name) > 3 && strings.Contains(fold(phrase.Text()), fold(e.Name))))
	})
}

// likeAnIcon reports whether a phrase is one letter, or two characters in a square. Numbers are narrower or wider than that.
func likeAnIcon(phrase ocr.Phrase) bool {
	text, box := []rune(phrase.Text()), phrase.Box()
	square := 5*box.Dx() >= 4*box.Dy() && 4*box.Dx() <= 5*box.Dy()
	return (len(text) <= 2 && square) || (len(text) == 1 && !unicode.IsDigit(text[0]))
}

// textBoxes are where the tree already gives the words, such as a caption laid over a picture.
func (p *part) textBoxes() (boxes []image.Rectangle) {
	for _, e := range p.elements {
		box := e.Box.Rectangle()
		holdsPicture := slices.ContainsFunc(p.undescribed, func(picture image.Rectangle) bool { return 2*area(picture.Intersect(box)) > area(picture) })
		if (e.Name != "" || e.Value != "") && !holdsPicture && !box.Overlaps(p.overlay) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// matches returns each shortest run of the phrase's words that holds the query.
func matches(phrase ocr.Phrase, query string) (runs []ocr.Phrase) {
	query = fold(query)
	for start, end := 0, 1; query != "" && end <= len(phrase); end++ {
		if !strings.Contains(fold(phrase[start:end].Text()), query) {
			continue
		}
		for start+1 < end && strings.Contains(fold(phrase[start+1:end].Text()), query) {
			start++
		}
		runs, start = append(runs, phrase[start:end]), end
	}
	return runs
}

// fold makes texts comparable whatever their letter case and spacing.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func (r *Reader) textElement(p *part, words ocr.Phrase, languages []string, depth int) element.Element {
	key := r.seen.key(inscription{p.ID, words.Text(), strings.Join(languages, " ")}, words.Box().Sub(p.Box.Rectangle().Min))
	return element.Element{
		Handle: element.Handle{Source: element.OCR, Key: key},
		Role:   "ocr", Name: key.text, Box: wire.BoxOf(words.Box()), Depth: depth,
	}
}

// inscription is a text in a window.
type inscription struct {
	window          uint32
	text, languages string
}

// textKey identifies text that OCR found. Its box counts from the window's corner, so that it moves with the window.
type textKey struct {
	inscription
	box image.Rectangle
}

// sightings remembers where each text was first seen. A highlight moves its outline by a pixel, which must not change its ref.
type sightings struct {
	mu     sync.Mutex
	places map[inscription][]image.Rectangle
	count  int
}

func (s *sightings) key(text inscription, box image.Rectangle) textKey {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, place := range s.places[text] {
		if centre(box).In(place) && centre(place).In(box) {
			return textKey{text, place}
		}
	}
	if s.count++; s.places == nil || s.count > limits.Refs {
		s.places, s.count = map[inscription][]image.Rectangle{}, 1
	}
	s.places[text] = append(s.places[text], box)
	return textKey{text, box}
}
