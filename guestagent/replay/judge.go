package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Judge tests a condition until it holds or its patience runs out.
func (p *Player) Judge(ctx context.Context, request wire.JudgeRequest) (judged wire.Judgement, err error) {
	began := time.Now()
	err = until(ctx, request.Patience, func() (err error) {
		pixels := time.Since(began) >= min(ocrAfter, request.Patience)
		judged.Details, err = p.test(ctx, request.Check, pixels)
		return err
	})
	if ctx.Err() != nil || fault.Is(err, fault.InvalidArgument) {
		return wire.Judgement{}, err
	}
	if judged.Passed = err == nil; err != nil {
		judged.Details = err.Error()
	}
	return judged, nil
}

// test looks once, and says what it saw: as an error if the condition does not hold.
func (p *Player) test(ctx context.Context, check wire.Check, pixels bool) (string, error) {
	switch {
	case check.Kind == "element_present" && !meaning.IsWindow(check.Target):
		if isPassage(*check.Target) {
			_, err := p.textOf(ctx, *check.Target)
			return meaning.Words(*check.Target) + " is there", err
		}
		_, _, err := p.locate(ctx, check.Target, pixels)
		return meaning.Words(*check.Target) + " is there", err
	case check.Kind == "text_present" && strings.TrimSpace(check.Text) != "":
		return fmt.Sprintf("%.200q shows", check.Text), p.findText(ctx, check, pixels)
	case check.Kind == "file_exists" && check.Text != "":
		if p.NoFiles != nil {
			return "", final{p.NoFiles}
		}
		path := check.Text
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Workspace, path)
		}
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("there is no file %.300q", path)
		}
		return fmt.Sprintf("%.300q exists", path), nil
	}
	return "", invalid("%.40q is not a kind of check, or its text or target is empty", check.Kind)
}

func (p *Player) findText(ctx context.Context, check wire.Check, pixels bool) error {
	if !meaning.IsWindow(check.Target) {
		text, err := p.textOf(ctx, *check.Target)
		if err == nil && !holdsWords(text, check.Text) {
			err = fmt.Errorf("%s says %.200q, not %.200q", meaning.Words(*check.Target), text, check.Text)
		}
		return err
	}
	s := p.Active(ctx)
	elements := s.Elements
	if pixels {
		onScreen, err := p.Reader.Elements(ctx, wire.OutlineRequest{})
		if err != nil {
			return err
		}
		for _, e := range onScreen {
			if e.Depth > 0 {
				elements = append(elements, e)
			}
		}
	}
	var text strings.Builder
	for _, e := range elements {
		text.WriteString(e.Name + " ")
		// What a run has typed into a page's form is no proof that the page took it.
		if e.Source == element.Native && e.States&element.Password == 0 {
			text.WriteString(e.Value + " ")
		}
	}
	if dialog := s.Dialog(); dialog != nil {
		text.WriteString(dialog.Text)
	}
	if !holdsWords(s.Title+" "+text.String(), check.Text) {
		return fmt.Errorf("%.200q does not show in %.100q%s", check.Text, s.Title, complaints(s))
	}
	return nil
}

// holdsWords reports whether a text holds another, other than as a part of a longer number or word:
// 17 is not in 117, nor "saved" in "unsaved". Scripts without letter case may have no spaces, and match anywhere.
func holdsWords(text, wanted string) bool {
	text, wanted = strings.ToLower(strings.Join(strings.Fields(text), " ")), meaning.Fold(wanted)
	first, _ := utf8.DecodeRuneInString(wanted)
	last, _ := utf8.DecodeLastRuneInString(wanted)
	for from := 0; ; from++ {
		i := strings.Index(text[from:], wanted)
		if i < 0 {
			return false
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(wanted):])
		joined := func(a, b rune) bool {
			return unicode.IsDigit(a) && unicode.IsDigit(b) || unicode.IsLower(a) && unicode.IsLower(b)
		}
		if !joined(before, first) && !joined(last, after) {
			return true
		}
	}
}
