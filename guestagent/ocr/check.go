package ocr

import (
	"context"
	"fmt"
	"image"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Check draws a line of light text on dark and reads it, past the memory of earlier readings.
func (e *Engine) Check(ctx context.Context) error {
	const sample = "read this line"
	e.mu.Lock()
	e.installed = nil
	e.mu.Unlock()
	if _, err := e.Languages(ctx, defaultLanguages()); err != nil {
		return err
	}
	img := image.NewRGBA(image.Rect(0, 0, 128, 32))
	(&font.Drawer{Dst: img, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(12, 20)}).DrawString(sample)
	var read Phrase
	for _, line := range findLines(img, nil) {
		phrase, err := e.recognise(ctx, cut(img, line), defaultLanguages())
		if err != nil {
			return err
		}
		read = append(read, phrase...)
	}
	if read.Text() != sample {
		return fmt.Errorf("%q was read as %q", sample, read.Text())
	}
	return nil
}
