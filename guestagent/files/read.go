package files

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	utf8Name   = "utf-8"
	base64Name = "base64"
)

// charset finds an encoding by any of its usual names. It is nil for UTF-8 and base64.
func charset(label string) (encoding.Encoding, string, error) {
	switch label = strings.ToLower(label); label {
	case "", "text":
		return nil, utf8Name, nil
	case base64Name:
		return nil, base64Name, nil
	}
	e, err := htmlindex.Get(label)
	if err != nil || e == encoding.Replacement {
		return nil, "", fault.New(fault.InvalidArgument, "%.40q is not a known encoding", label).
			Try("Use utf-8, base64, or a charset such as utf-16le, windows-1252, shift_jis or gbk.")
	}
	name, err := htmlindex.Name(e)
	if name == utf8Name {
		e = nil
	}
	return e, name, err
}

func (w *workspace) read(request wire.ReadRequest) (wire.Content, error) {
	decoding, label, err := charset(request.Encoding)
	if err != nil {
		return wire.Content{}, err
	}
	file, info, name, err := w.open(request.Path)
	if err != nil {
		return wire.Content{}, err
	}
	defer file.Close()
	content := wire.Content{Path: w.shown(name), Size: info.Size()}
	switch {
	case info.IsDir():
		return content, fault.New(fault.InvalidArgument, "%s is a folder", content.Path).Try("List it with files_list.")
	case request.Offset < 0 || request.Offset > info.Size():
		return content, fault.New(fault.InvalidArgument, "offset %d is outside %s, which has %d bytes", request.Offset, content.Path, info.Size()).
			Try("The offset counts bytes. Start at 0 and follow nextOffset.")
	case request.Encoding == "" && isImage(file):
		err := picture(file, &content)
		content.MimeType = http.DetectContentType(content.Data)
		return content, err
	}
	limit := min(cmp.Or(max(0, request.Limit), limits.TextBytes), limits.TextBytes)
	// The extra bytes let a page hold a whole character, however small the limit.
	raw := make([]byte, min(int64(limit+2*utf8.UTFMax), info.Size()-request.Offset))
	n, err := file.ReadAt(raw, request.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return content, err
	}
	p := page{raw: raw[:n], limit: limit, offset: request.Offset, last: request.Offset+int64(n) == info.Size()}
	switch {
	case label == base64Name:
		p.asBase64()
	case decoding != nil:
		p.decode(decoding)
	case !p.asUTF8():
		return content, fault.New(fault.InvalidArgument, "%s is binary, or text that is not UTF-8", content.Path).
			Try("Give encoding: its charset (such as utf-16le or windows-1252), or base64 for the bytes. Or convert it with terminal_run.")
	}
	content.Text, content.Encoding, content.Offset = &p.text, label, p.offset
	if next := p.offset + int64(p.used); next < info.Size() {
		content.Truncated, content.NextOffset = true, next
	}
	return content, nil
}

// page turns the start of raw into text.
type page struct {
	raw    []byte
	limit  int
	offset int64
	// last is whether raw reaches the file's end.
	last bool

	text string
	used int
}

func (p *page) asBase64() {
	p.used = min(len(p.raw), p.limit, base64.StdEncoding.DecodedLen(limits.TextBytes))
	p.text = base64.StdEncoding.EncodeToString(p.raw[:p.used])
}

// asUTF8 reports whether the page is text. An offset inside a character moves on to the next one.
func (p *page) asUTF8() bool {
	raw := p.raw
	if p.offset > 0 {
		raw = clip.Resume(raw)
		p.offset += int64(len(p.raw) - len(raw))
	}
	text := clip.Head(raw, limits.TextBytes)
	if len(text) > p.limit {
		_, first := utf8.DecodeRune(text)
		text = clip.Whole(text[:max(p.limit, first)])
	}
	p.text, p.used = string(text), len(text)
	return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 && (len(text) > 0 || len(raw) == 0)
}

func (p *page) decode(e encoding.Encoding) {
	out := make([]byte, utf8.UTFMax*len(p.raw))
	for take := min(p.limit, len(p.raw)); ; {
		// The only errors say that the last character is incomplete, and used then stops before it.
		n, used, _ := e.NewDecoder().Transform(out, p.raw[:take], p.last && take == len(p.raw))
		switch {
		case used == 0 && take < len(p.raw):
			take++
		case clip.Size(out[:n]) > limits.TextBytes:
			take = take * 3 / 4
		default:
			p.text, p.used = string(out[:n]), used
			return
		}
	}
}
