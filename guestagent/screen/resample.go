package screen

import (
	"encoding/binary"
	"image"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// span is the source pixels that one resampled pixel covers, with weights that add up to 256.
type span struct {
	first   int
	weights []uint64
}

// spans divides `from` pixels among `to`, by area. Magnifying by a whole number repeats pixels exactly.
func spans(from, to int) []span {
	all := make([]span, to)
	weights := make([]uint64, 0, from+to)
	for i := range all {
		// In units of 1/to of a source pixel.
		start, end := i*from, (i+1)*from
		at, given := len(weights), 0
		for pixel := start / to; pixel*to < end; pixel++ {
			total := ((min((pixel+1)*to, end)-start)*256 + from/2) / from
			weights, given = append(weights, uint64(total-given)), total
		}
		all[i] = span{first: start / to, weights: weights[at:]}
	}
	return all
}

// resample returns a part of the frame at another size. For each strip, keep may supply one made earlier
// if the source rows from top to bottom are as they were then.
func (f *Frame) resample(part image.Rectangle, size wire.Size, keep func(i, top, bottom int) *strip) *Frame {
	columns, rows := spans(part.Dx(), size.Width), spans(part.Dy(), size.Height)
	out := &Frame{Size: size, strips: make([]*strip, stripCount(size.Height))}
	inParallel(len(out.strips), func(i int) {
		mine := rows[i*StripRows : min((i+1)*StripRows, len(rows))]
		last := mine[len(mine)-1]
		if out.strips[i] = keep(i, part.Min.Y+mine[0].first, part.Min.Y+last.first+len(last.weights)); out.strips[i] != nil {
			return
		}
		pixels, blended := make([]byte, 4*size.Width*len(mine)), make([]uint64, part.Dx())
		for y, row := range mine {
			clear(blended)
			for j, weight := range row.weights {
				addRow(blended, f.row(part.Min.Y + row.first + j)[4*part.Min.X:4*part.Max.X], weight)
			}
			blendColumns(pixels[4*size.Width*y:], blended, columns)
		}
		out.strips[i] = &strip{pixels: pixels}
	})
	return out
}

// A pixel is spread over four 16-bit lanes (blue, red, green, unused), so one multiplication weights all its colours.
const (
	lanes = 0x00ff00ff00ff00ff
	half  = 0x0080008000800080
)

func addRow(sums []uint64, row []byte, weight uint64) {
	for i := 0; i < len(sums) && len(row) >= 4; i, row = i+1, row[4:] {
		p := uint64(binary.LittleEndian.Uint32(row))
		sums[i] += (p | p<<24) & lanes * weight
	}
}

func blendColumns(out []byte, sums []uint64, columns []span) {
	for x, column := range columns {
		sum, covered := uint64(half), sums[column.first:][:len(column.weights)]
		for j, weight := range column.weights {
			sum += (covered[j] + half) >> 8 & lanes * weight
		}
		sum = sum >> 8 & lanes
		binary.LittleEndian.PutUint32(out[4*x:], uint32(sum|sum>>24))
	}
}
