package screen

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
)

// qualities are tried in turn for a frame whose PNG is too large.
var qualities = [...]int{85, 60, 35, 15, 5}

// JPEG's markers, each of which follows a byte of 0xff.
const (
	markFrame           = 0xc0
	markRestart0        = 0xd0
	markEnd             = 0xd9
	markScan            = 0xda
	markRestartInterval = 0xdd
)

// lossy returns a strip as a JPEG of its own.
func (f *Frame) lossy(i, quality int) []byte {
	cached := &f.strips[i].lossy[quality]
	cached.once.Do(func() {
		var out bytes.Buffer
		rows := f.RGBA(image.Rect(0, i*StripRows, f.Width, (i+1)*StripRows))
		_ = jpeg.Encode(&out, rows, &jpeg.Options{Quality: qualities[quality]}) // It fails only for an edge over 65535.
		cached.file = out.Bytes()
	})
	return cached.file
}

// joinJPEG makes one picture of the strips' files. A strip is exactly one row of JPEG's 16x16 blocks,
// and a restart marker puts the decoder back in the state in which each strip's encoder began.
func (f *Frame) joinJPEG(files [][]byte) []byte {
	first := files[0]
	frame, scan := findSegment(first, markFrame), findSegment(first, markScan)
	out := bytes.Clone(first[:scan])
	binary.BigEndian.PutUint16(out[frame+5:], uint16(f.Height))
	out = binary.BigEndian.AppendUint16(append(out, 0xff, markRestartInterval, 0, 4), uint16((f.Width+15)/16))
	// Every file has the same segments, so its data starts at the same place.
	data := segmentEnd(first, scan)
	out = append(out, first[scan:data]...)
	for i, file := range files {
		out = append(append(out, file[data:len(file)-2]...), 0xff, markRestart0+byte(i%8))
	}
	out[len(out)-1] = markEnd
	return out
}

func findSegment(file []byte, mark byte) int {
	at := 2
	for file[at+1] != mark {
		at = segmentEnd(file, at)
	}
	return at
}

func segmentEnd(file []byte, at int) int { return at + 2 + int(binary.BigEndian.Uint16(file[at+2:])) }
