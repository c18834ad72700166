package pngstrip

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// PNG's row filters.
const (
	filterNone = 0
	filterSub  = 1
	filterUp   = 2
)

// filter writes the pixels into buffer as PNG rows. Text and flat colour compress best unfiltered,
// since their shapes repeat; photographs compress best as differences between neighbours.
func filter(buffer, pixels []byte, width int) []byte {
	stride, height := 1+3*width, len(pixels)/(4*width)
	out := slices.Grow(buffer[:0], stride*height)[:stride*height]
	for y := range height {
		out[y*stride] = filterNone
		toRGB(out[y*stride+1:(y+1)*stride], pixels[4*width*y:4*width*(y+1)])
	}
	if !photographic(pixels) {
		return out
	}
	for y := height - 1; y > 0; y-- {
		out[y*stride] = filterUp
		subtract(out[y*stride+1:(y+1)*stride], out[(y-1)*stride+1:y*stride])
	}
	// The first row may not refer to the one above, which belongs to another strip.
	out[0] = filterSub
	for i := stride - 1; i > 3; i-- {
		out[i] -= out[i-3]
	}
	return out
}

// toRGB packs BGRX pixels, four at a time.
func toRGB(rgb, bgrx []byte) {
	for len(bgrx) >= 16 && len(rgb) >= 12 {
		// Read as big-endian and rotated, a pair holds X R G B, X R G B from its lowest byte up.
		p := bits.RotateLeft64(binary.BigEndian.Uint64(bgrx), 32)
		q := bits.RotateLeft64(binary.BigEndian.Uint64(bgrx[8:]), 32)
		binary.LittleEndian.PutUint64(rgb, p>>8&0xffffff|p>>40<<24|q>>8<<48)
		binary.LittleEndian.PutUint32(rgb[8:], uint32(q>>24&0xff|q>>40<<8))
		rgb, bgrx = rgb[12:], bgrx[16:]
	}
	for len(bgrx) >= 4 && len(rgb) >= 3 {
		rgb[0], rgb[1], rgb[2] = bgrx[2], bgrx[1], bgrx[0]
		rgb, bgrx = rgb[3:], bgrx[4:]
	}
}

// subtract takes each byte of above from that of row, eight at a time.
func subtract(row, above []byte) {
	const high = 0x8080808080808080
	for len(row) >= 8 && len(above) >= 8 {
		a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
		binary.LittleEndian.PutUint64(row, ((a|high)-(b&^high))^((a^^b)&high))
		row, above = row[8:], above[8:]
	}
	for i := range row {
		row[i] -= above[i]
	}
}

// photographic reports whether most of a sample of the pixels differ from their neighbour.
func photographic(pixels []byte) bool {
	const step = 4 * 61 // A prime number of pixels, so that the samples do not line up in columns.
	balance := 0
	for i := 0; i+8 <= len(pixels); i += step {
		if pair := binary.LittleEndian.Uint64(pixels[i:]); uint32(pair) != uint32(pair>>32) {
			balance += 2
		}
		balance--
	}
	return balance > 0
}
