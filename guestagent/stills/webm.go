package stills

import (
	"encoding/binary"
	"math/bits"
	"time"
)

// block is one VP8 frame.
type block struct {
	at   time.Duration
	data []byte
}

// isKey reports whether the frame needs no earlier one. Such a frame also gives the video's size.
func (b block) isKey() bool { return len(b.data) >= 10 && b.data[0]&1 == 0 }

// readBlocks lists the frames of a WebM that has one track and counts in milliseconds, as far as the file is whole.
func readBlocks(file []byte) (blocks []block) {
	const segment, cluster, timestamp, simpleBlock = 0x08538067, 0x0f43b675, 0x67, 0x23 // without their length marks
	number := func(data []byte) (n uint64) {
		for _, b := range data {
			n = n<<8 | uint64(b)
		}
		return n
	}
	next := func() (uint64, bool) {
		if len(file) == 0 || file[0] == 0 || bits.LeadingZeros8(file[0]) >= len(file) {
			return 0, false
		}
		length := bits.LeadingZeros8(file[0]) + 1
		n := number(file[:length]) &^ (1 << (7 * length))
		file = file[length:]
		return n, true
	}
	var base int64
	for {
		id, hasID := next()
		size, hasSize := next()
		if id == segment || id == cluster {
			continue // Their children follow.
		}
		if !hasID || !hasSize || size > uint64(len(file)) {
			return blocks
		}
		body := file[:size]
		if file = file[size:]; id == timestamp {
			base = int64(number(body))
		} else if id == simpleBlock && size > 4 {
			blocks = append(blocks, block{time.Duration(base+int64(int16(binary.BigEndian.Uint16(body[1:])))) * time.Millisecond, body[4:]})
		}
	}
}

// leadingTo returns the frame that shows at a time, after those that it is made from.
func leadingTo(blocks []block, at time.Duration) (run []block) {
	for _, b := range blocks {
		switch {
		case b.at > at && run != nil:
			return run
		case b.isKey():
			run = []block{b}
		case run != nil:
			run = append(run, b)
		}
	}
	return run
}
