package tools

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestOnlyAnHonestScreenshotIsPassedOn(t *testing.T) {
	picture := func(width int, change func(*wire.Image)) wire.Image {
		var file bytes.Buffer
		if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 2))); err != nil {
			t.Fatal(err)
		}
		p := wire.Image{Type: wire.PNG, Size: wire.Size{Width: width, Height: 2}}
		p.Data = file.Bytes()
		change(&p)
		return p
	}
	asMade := func(*wire.Image) {}
	if images, err := new(shown).show(picture(limits.ImageEdge, asMade)); err != nil || len(images) != 1 {
		t.Errorf("a good image was refused: %v", err)
	}
	for name, bad := range map[string]wire.Image{
		"too wide":        picture(limits.ImageEdge+1, asMade),
		"wider than said": picture(9000, func(p *wire.Image) { p.Width = 10 }),
		"another type":    picture(10, func(p *wire.Image) { p.Type = wire.JPEG }),
		"markup":          picture(10, func(p *wire.Image) { p.Type, p.Data = "image/svg+xml", []byte("<svg/>") }),
		"too many bytes":  picture(10, func(p *wire.Image) { p.Data = append(p.Data, make([]byte, limits.ImageBytes)...) }),
		"empty":           picture(10, func(p *wire.Image) { p.Data = nil }),
	} {
		if images, err := new(shown).show(bad); err == nil || images != nil {
			t.Errorf("%s: passed on", name)
		}
	}
}
