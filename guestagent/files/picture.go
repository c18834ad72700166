package files

import (
	"bytes"
	"image"
	_ "image/gif" // Registers the format.
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/disintegration/imaging"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // Registers the format.

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// decoding lets one picture at a time take memory.
var decoding sync.Mutex

func isImage(file *os.File) bool {
	head := make([]byte, 16)
	n, _ := file.ReadAt(head, 0)
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(head[:n]))
}

// picture fills content with the file as PNG or JPEG within the limits of a tool result.
func picture(file *os.File, content *wire.Content) error {
	decoding.Lock()
	defer decoding.Unlock()
	config, format, err := image.DecodeConfig(io.NewSectionReader(file, 0, content.Size))
	if err == nil && (content.Size > limits.ImageFileBytes || config.Width*config.Height > limits.ImageFilePixels) {
		return fault.New(fault.TooLarge, "%s is too large to show: %dx%d pixels in %d bytes", content.Path, config.Width, config.Height, content.Size).
			Try("Open it in the browser and take a screenshot.")
	}
	// Even a small file is decoded: a model's API refuses the whole conversation over one damaged image.
	var raw []byte
	var whole image.Image
	if err == nil {
		raw = make([]byte, content.Size)
		if _, err = file.ReadAt(raw, 0); err == nil {
			whole, err = imaging.Decode(bytes.NewReader(raw), imaging.AutoOrientation(true))
		}
	}
	if err != nil || whole.Bounds().Empty() {
		return fault.New(fault.InvalidArgument, "%s begins as an image but is damaged or animated WebP", content.Path).
			Try("If it is still being written, try again. Encoding base64 reads its bytes, and utf-8 its text.")
	}
	size := whole.Bounds().Size()
	content.Data, content.Width, content.Height = raw, size.X, size.Y
	_, turned := whole.(*image.NRGBA) // No JPEG decodes to this, unless a camera's rotation tag was applied.
	if (format == "png" || format == "jpeg" && !turned) && len(raw) <= limits.ImageBytes && max(size.X, size.Y) <= limits.ImageEdge {
		return nil
	}
	defer func() { go debug.FreeOSMemory() }()
	for edge := min(limits.ImageEdge, max(size.X, size.Y)); ; edge = edge * 3 / 4 {
		small := shrink(whole, edge)
		if content.Data, err = encode(small, format != "jpeg"); err != nil || len(content.Data) <= limits.ImageBytes {
			if content.Width, content.Height = small.Rect.Dx(), small.Rect.Dy(); small.Rect.Size() != size {
				content.Original = &wire.Size{Width: size.X, Height: size.Y}
			}
			return err
		}
	}
}

// shrink puts the picture on white, with the given long edge. It halves at most in one step, so that every pixel counts.
func shrink(source image.Image, edge int) *image.RGBA {
	size := source.Bounds().Size()
	long := max(size.X, size.Y)
	for step := long; ; {
		step = max(edge, (step+1)/2)
		out := image.NewRGBA(image.Rect(0, 0, max(1, size.X*step/long), max(1, size.Y*step/long)))
		draw.Draw(out, out.Rect, image.White, image.Point{}, draw.Src)
		draw.ApproxBiLinear.Scale(out, out.Rect, source, source.Bounds(), draw.Over, nil)
		if source = out; step == edge {
			return out
		}
	}
}

func encode(picture image.Image, preferLossless bool) ([]byte, error) {
	var out bytes.Buffer
	if preferLossless {
		err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
		if err != nil || out.Len() <= limits.ImageBytes {
			return out.Bytes(), err
		}
		out.Reset()
	}
	err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: 85})
	return out.Bytes(), err
}
