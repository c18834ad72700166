// Package envelope frames a backup: a line with the format's version, the content, and a line with the SHA-256 of all before it.
// So a file that is something else, newer, cut or damaged is told apart without reading its content.
package envelope

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const (
	version = 1
	opening = "computer-mcp backup %d\n"
	closing = "\nsha256 "
	// ClosingBytes is the length of what follows the content.
	ClosingBytes = len(closing) + 2*sha256.Size + 1
)

// Opening is what precedes the content.
func Opening() string { return fmt.Sprintf(opening, version) }

// Write frames what content writes. Nothing reaches w before the content has begun, so an early failure can still be reported in its place.
func Write(w io.Writer, content func(io.Writer) error) error {
	sum := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 256<<10)
	_, _ = out.WriteString(Opening()) // Flush reports a failure.
	if err := content(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s%x\n", closing, sum.Sum(nil))
	return err
}

// Copy copies a whole backup and checks it on the way. What it wrote is of no use if it fails.
func Copy(w io.Writer, r io.Reader) (size int64, _ error) {
	in, sum := bufio.NewReaderSize(r, 256<<10), sha256.New()
	for {
		part, err := in.Peek(in.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return size, err
		}
		if size == 0 {
			if err := checkOpening(part); err != nil {
				return size, err
			}
		}
		body := max(0, len(part)-ClosingBytes)
		sum.Write(part[:body])
		if err == nil {
			part = part[:body]
		}
		if _, err := w.Write(part); err != nil {
			return size, err
		}
		if size += int64(len(part)); err != nil {
			return size, checkClosing(part[body:], sum.Sum(nil))
		}
		_, _ = in.Discard(body)
	}
}

func checkOpening(start []byte) error {
	var found int
	_, _ = fmt.Sscanf(string(start[:min(len(start), 40)]), opening, &found)
	switch {
	case found > version:
		return fault.New(fault.Conflict, "the backup was written by a newer computer-mcp (format %d; this one reads up to %d)", found, version).
			Try("Install the newer version. Nothing was changed.")
	case !bytes.HasPrefix(start, []byte(Opening())):
		return fault.New(fault.InvalidArgument, "the file is not a computer-mcp backup").
			Try("Give a file that `computer-mcp backup` wrote, unpacked if you compressed it since. Nothing was changed.")
	}
	return nil
}

func checkClosing(end, sum []byte) error {
	const again = "Copy the file again from where it was made, or make a new backup. Nothing was changed."
	switch {
	case !bytes.HasPrefix(end, []byte(closing)):
		return fault.New(fault.InvalidArgument, "the backup was cut short: it does not end with its checksum").Try(again)
	case string(end) != fmt.Sprintf("%s%x\n", closing, sum):
		return fault.New(fault.InvalidArgument, "the backup is damaged: its checksum does not match").Try(again)
	}
	return nil
}
