package tools

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type screenshotArgs struct {
	Region []int `json:"region,omitempty" min:"4" max:"4" doc:"[x, y, width, height] to magnify"`
	Save   bool  `json:"save,omitempty" doc:"Also save it on the host, and return the path"`
}

// shown describes the image beside a result.
type shown struct {
	Width  int     `json:"width,omitempty"`
	Height int     `json:"height,omitempty"`
	Scale  float64 `json:"scale,omitempty"`
}

type screenshotResult struct {
	shown
	Region []int `json:"region,omitempty"`
	// Zoom is the image's pixels per screenshot pixel.
	Zoom float64 `json:"zoom,omitempty"`
	Path string  `json:"path,omitempty"`
}

func desktopScreenshot() *Tool {
	return define(Spec{
		Name: "desktop_screenshot", Access: apitype.Read, Effect: Looks,
		Description: "See the screen. All tools use the pixels of the whole screenshot as coordinates; scale is its size relative to the real screen. A region only magnifies: do not click by its pixels.",
	}, func(ctx context.Context, c *Call, args screenshotArgs) (Result, error) {
		var request wire.ScreenshotRequest
		if r := args.Region; r != nil {
			request.Region = &wire.Box{X: r[0], Y: r[1], Width: r[2], Height: r[3]}
		}
		picture, err := ask(ctx, c, wire.Screenshot, request)
		if err != nil {
			return Result{}, err
		}
		value := screenshotResult{Region: args.Region}
		images, err := value.show(picture)
		if err != nil {
			return Result{}, err
		}
		if request.Region != nil {
			value.Zoom = float64(picture.Width) / float64(max(1, request.Region.Width))
		}
		if args.Save {
			if value.Path, err = saveScreenshot(c, images[0]); err != nil {
				return Result{}, err
			}
		}
		return Result{Value: value, Images: images}, nil
	})
}

// show checks a screenshot from a guest and describes it. A client decodes what it is given,
// so the type and the size must be what the guest says, and within the limits.
func (s *shown) show(picture wire.Image) ([]Image, error) {
	header := map[string]func(io.Reader) (image.Config, error){wire.PNG: png.DecodeConfig, wire.JPEG: jpeg.DecodeConfig}[picture.Type]
	if header != nil && len(picture.Data) <= limits.ImageBytes && max(picture.Width, picture.Height) <= limits.ImageEdge {
		config, err := header(bytes.NewReader(picture.Data))
		if err == nil && config.Width == picture.Width && config.Height == picture.Height {
			*s = shown{Width: picture.Width, Height: picture.Height, Scale: picture.Scale}
			return []Image{{MimeType: picture.Type, Data: picture.Data}}, nil
		}
	}
	return nil, fault.New(fault.Unavailable, "the computer sent a screenshot that is not a valid image of an allowed size").
		Try("Run `computer-mcp restart`. Do not repeat an action before you have seen the screen.")
}

func saveScreenshot(c *Call, picture Image) (string, error) {
	dir := filepath.Join(c.Dir.Media(c.Computer.ID), "screenshots")
	if saved, _ := os.ReadDir(dir); len(saved) >= limits.SavedScreenshots {
		return "", fault.New(fault.TooLarge, "%d screenshots are already saved, which is the limit", len(saved)).Try("Ask the owner to clear %s.", dir)
	}
	path := filepath.Join(dir, time.Now().UTC().Format("20060102-150405.000000")+"."+strings.TrimPrefix(picture.MimeType, "image/"))
	return path, catalog.WriteFile(path, picture.Data)
}
