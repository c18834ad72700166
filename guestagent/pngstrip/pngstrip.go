// Package pngstrip builds a PNG from horizontal strips that are compressed independently,
// so that they can be encoded in parallel and kept for as long as their pixels stay the same.
package pngstrip

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// Strip is some rows of an image, as one IDAT chunk that refers to nothing outside itself.
type Strip struct {
	chunk []byte
	rows  int
	// The length and Adler-32 of the bytes before compression, from which the whole image's checksum follows.
	length   int
	checksum uint32
}

// Len is how many bytes the strip adds to an image.
func (s Strip) Len() int { return len(s.chunk) }

type encoder struct {
	deflate *flate.Writer
	rows    []byte
	out     bytes.Buffer
}

var encoders = sync.Pool{New: func() any {
	deflate, _ := flate.NewWriter(nil, flate.BestSpeed) // It fails only for an unknown level.
	return &encoder{deflate: deflate}
}}

// Encode compresses whole rows of pixels, each four bytes: blue, green, red and one that is ignored.
func Encode(pixels []byte, width int) Strip {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.rows = filter(e.rows, pixels, width)
	e.out.Reset()
	e.deflate.Reset(&e.out)
	// Writing to memory cannot fail. Flush ends on a byte boundary without marking the last block.
	_, _ = e.deflate.Write(e.rows)
	_ = e.deflate.Flush()
	return Strip{
		chunk:    appendChunk(make([]byte, 0, e.out.Len()+chunkOverhead), "IDAT", e.out.Bytes()),
		rows:     len(pixels) / (4 * width),
		length:   len(e.rows),
		checksum: adler32.Checksum(e.rows),
	}
}

const (
	chunkOverhead = 12
	// Overhead is how many bytes Join adds to its strips.
	Overhead = 8 + 13 + 2 + 6 + 4*chunkOverhead
)

// Join returns the PNG whose rows are those of the strips, from top to bottom.
func Join(width int, strips ...Strip) []byte {
	size, height, checksum := Overhead, 0, uint32(1)
	for _, s := range strips {
		size, height, checksum = size+s.Len(), height+s.rows, combineAdler(checksum, s.checksum, s.length)
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	out := append(slices.Grow([]byte(nil), size), "\x89PNG\r\n\x1a\n"...)
	out = appendChunk(out, "IHDR", append(header, 8, 2, 0, 0, 0)) // 8-bit RGB, not interlaced
	out = appendChunk(out, "IDAT", []byte{0x78, 0x01})            // the zlib header
	for _, s := range strips {
		out = append(out, s.chunk...)
	}
	out = appendChunk(out, "IDAT", binary.BigEndian.AppendUint32([]byte{0x03, 0x00}, checksum)) // an empty last block
	return appendChunk(out, "IEND", nil)
}

func appendChunk(out []byte, kind string, data []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(data)))
	start := len(out)
	out = append(append(out, kind...), data...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}

// combineAdler returns the Adler-32 of two byte strings joined, from theirs and the second's length.
func combineAdler(first, second uint32, secondLength int) uint32 {
	const modulus = 65521
	a1, b1, a2, b2 := uint64(first&0xffff), uint64(first>>16), uint64(second&0xffff), uint64(second>>16)
	carried := a1 + modulus - 1 // Both sums start at 1, which counts only once.
	return uint32((b1+b2+uint64(secondLength%modulus)*carried)%modulus<<16 | (carried+a2)%modulus)
}
