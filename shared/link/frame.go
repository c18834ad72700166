package link

import (
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Blob, embedded in a message, carries bytes beside the JSON instead of inside it.
type Blob struct {
	Data []byte `json:"-"`
}

func (b Blob) bytes() []byte      { return b.Data }
func (b *Blob) setBytes(p []byte) { b.Data = p }

// None is the request or reply of a method that has nothing to say.
type None struct{}

type kind byte

const (
	kindOpen  kind = iota + 1 // the blob is a method's name
	kindValue                 // a message
	kindFault                 // the sender failed and says no more
	kindEnd                   // the sender finished; without it, a stream was cut off
)

// headerBytes holds a frame's kind and the lengths of its JSON and its blob.
const headerBytes = 9

type frame struct {
	kind       kind
	json, blob []byte
}

func encode(k kind, v any) (frame, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return frame{}, err
	}
	f := frame{kind: k, json: text}
	if b, ok := v.(interface{ bytes() []byte }); ok {
		f.blob = b.bytes()
	}
	return f, checkSize(int64(len(f.json))+int64(len(f.blob)), limits.MessageBytes)
}

func checkSize(n, most int64) error {
	if n > most {
		return fault.New(fault.TooLarge, "a message of %d bytes is over the limit of %d", n, most).
			Try("Send it in parts, or move large files with `computer-mcp cp`.")
	}
	return nil
}

func (f frame) decode(v any) error {
	if err := json.Unmarshal(f.json, v); err != nil {
		return malformed(err.Error())
	}
	if b, ok := v.(interface{ setBytes([]byte) }); ok {
		b.setBytes(f.blob)
	}
	return nil
}

// fault returns the error that f carries.
func (f frame) fault() error {
	var e fault.Error
	if err := f.decode(&e); err != nil {
		return err
	}
	return e.Bounded()
}

// writeFrames sends the frames' small parts in one write; only the last may have a large blob.
func writeFrames(w io.Writer, frames ...frame) error {
	var out, large []byte
	for _, f := range frames {
		out = append(append(out, large...), byte(f.kind))
		out = binary.BigEndian.AppendUint32(out, uint32(len(f.json)))
		out = binary.BigEndian.AppendUint32(out, uint32(len(f.blob)))
		out, large = append(out, f.json...), f.blob
	}
	if len(large) < 4<<10 {
		out, large = append(out, large...), nil
	}
	_, err := w.Write(out)
	if err == nil && large != nil {
		_, err = w.Write(large)
	}
	return err
}

func readFrame(r io.Reader, most int64) (frame, error) {
	var head [headerBytes]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return frame{}, err
	}
	k, text, blob := kind(head[0]), int64(binary.BigEndian.Uint32(head[1:])), int64(binary.BigEndian.Uint32(head[5:]))
	if k < kindOpen || k > kindEnd {
		return frame{}, malformed("unknown kind of frame")
	}
	if err := checkSize(text+blob, most); err != nil {
		return frame{}, err
	}
	body := make([]byte, text+blob)
	if _, err := io.ReadFull(r, body); err != nil {
		return frame{}, err
	}
	return frame{kind: k, json: body[:text], blob: body[text:]}, nil
}

func malformed(why string) error {
	return fault.New(fault.OutcomeUnknown, "the other end of the link sent a malformed message: %.200s", why).
		Try("Run `computer-mcp restart`.")
}
