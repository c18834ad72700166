package stills

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color/palette"
	"image/png"
	"io"
	"os"
	"os/exec"

	"golang.org/x/image/draw"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const width, height = 640, 400

// decode returns the last frame of a run that begins with a key frame.
func decode(run []block) (*image.YCbCr, error) {
	if len(run) == 0 {
		return nil, errors.New("the video has no frames")
	}
	le := binary.LittleEndian
	w, h := le.Uint16(run[0].data[6:])&0x3fff, le.Uint16(run[0].data[8:])&0x3fff
	if min(w, h) == 0 || max(w, h) > limits.ScreenMaxEdge {
		return nil, errors.New("the video is not of a screen's size")
	}
	// The decoder takes IVF: a header, and each frame after its length and time.
	ivf := le.AppendUint16(le.AppendUint16([]byte("DKIF\x00\x00\x20\x00VP80"), w), h)
	ivf = append(le.AppendUint32(le.AppendUint32(ivf, 30), 1), make([]byte, 8)...)
	for i, b := range run {
		ivf = append(le.AppendUint64(le.AppendUint32(ivf, uint32(len(b.data))), uint64(i)), b.data...)
	}
	// It must be able to seek in its input, which no other user may be able to open.
	file, err := os.CreateTemp("", "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err = file.Write(ivf); errors.Join(err, os.Remove(file.Name())) != nil {
		return nil, errors.New("there is no room for the frames in /tmp")
	}
	cmd := exec.Command("vpxdec", "--i420", "--output=-", "/dev/stdin")
	cmd.Stdin, cmd.Stderr = file, os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	picture := image.NewYCbCr(image.Rect(0, 0, int(w), int(h)), image.YCbCrSubsampleRatio420)
	planes := make([]byte, len(picture.Y)+2*len(picture.Cb))
	for err == nil {
		_, err = io.ReadFull(out, planes) // Each frame takes the place of the one before.
	}
	if err := cmd.Wait(); err != nil {
		return nil, err
	}
	// Video uses 16 to 235 of a byte's range, and pictures all of it.
	stretch := func(to, from []byte, zero, span, base int) {
		for i := range to {
			to[i] = byte(min(max((int(from[i])-zero)*255/span+base, 0), 255))
		}
	}
	stretch(picture.Y, planes, 16, 219, 0)
	stretch(picture.Cb, planes[len(picture.Y):], 128, 224, 128)
	stretch(picture.Cr, planes[len(picture.Y)+len(picture.Cb):], 128, 224, 128)
	return picture, nil
}

// encode fits a picture into the frame's size, with black bars if it has another shape.
func encode(picture image.Image) ([]byte, error) {
	whole, size := image.Rect(0, 0, width, height), picture.Bounds().Size()
	fitted := image.Pt(min(width, size.X*height/size.Y), min(height, size.Y*width/size.X))
	small := image.NewRGBA(whole)
	draw.Draw(small, whole, image.Black, image.Point{}, draw.Src)
	draw.BiLinear.Scale(small, image.Rectangle{Max: fitted}.Add(whole.Max.Sub(fitted).Div(2)), picture, picture.Bounds(), draw.Src, nil)
	var file bytes.Buffer
	if err := png.Encode(&file, small); err != nil || file.Len() <= limits.AnalysisFrameBytes {
		return file.Bytes(), err
	}
	// With a byte a pixel, even noise fits.
	reduced := image.NewPaletted(whole, palette.Plan9)
	draw.FloydSteinberg.Draw(reduced, whole, small, image.Point{})
	file.Reset()
	err := png.Encode(&file, reduced)
	return file.Bytes(), err
}
