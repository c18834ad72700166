package envelope

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyTheWholeFileAsItWasWrittenPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file, copied bytes.Buffer
		// Sizes lie around the end of the reader's buffer, too.
		size := rapid.SampledFrom([]int{0, 256<<10 - 200}).Draw(t, "base") + rapid.IntRange(0, 400).Draw(t, "more")
		if err := Write(&file, func(w io.Writer) error {
			_, err := w.Write(make([]byte, size))
			return err
		}); err != nil {
			t.Fatal(err)
		}
		whole := file.Bytes()
		if n, err := Copy(&copied, bytes.NewReader(whole)); err != nil || n != int64(len(whole)) || !bytes.Equal(copied.Bytes(), whole) {
			t.Fatalf("%d of %d bytes: %v", n, len(whole), err)
		}
		at := rapid.IntRange(0, len(whole)-1).Draw(t, "at")
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		for _, bad := range [][]byte{whole[:at], flipped, append(slices.Clone(whole), '\n')} {
			if _, err := Copy(io.Discard, bytes.NewReader(bad)); err == nil {
				t.Fatalf("a file that was changed at %d passed", at)
			}
		}
	})
}
