package clientconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

type server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func (f format) server(e Entry) server {
	s := server{Command: e.Command, Args: append([]string{}, e.Args...)}
	if f.typed {
		s.Type = "stdio"
	}
	return s
}

func indented(v any, prefix, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	_ = encoder.Encode(v) // Strings always encode.
	return strings.TrimSuffix(out.String(), "\n")
}

// document is JSON with comments and trailing commas, which editors allow in these files.
type document struct {
	text string
	// uncommented and strict have the offsets of text, with spaces for its comments, and for its trailing commas too.
	uncommented, strict string
	newline, indent     string
}

const (
	space      = " \t\r\n"
	jsonString = `"(?:[^"\\\n]|\\.)*"`
)

// blank turns what the pattern matches outside strings into spaces, but for its last keep bytes.
func blank(text, pattern string, keep int) string {
	return regexp.MustCompile(jsonString+"|"+pattern).ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return strings.Repeat(" ", len(match)-keep) + match[len(match)-keep:]
	})
}

func (f format) mergeJSON(text, newline string, e Entry) (string, error) {
	d := document{text: text, uncommented: blank(text, `//[^\r\n]*|/\*(?s:.*?)\*/`, 0), newline: newline}
	if strings.Trim(d.uncommented, space) == "" {
		return f.mergeJSON(endLine(text, newline)+"{}"+newline, newline, e)
	}
	d.strict = blank(d.uncommented, `,\s*[\]}]`, 1)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.strict), new(json.RawMessage))); ok {
		return "", fmt.Errorf("line %d is not valid JSON: %w", d.line(int(syntax.Offset)-1), syntax)
	}
	top := span{len(d.strict) - len(strings.TrimLeft(d.strict, space)), len(strings.TrimRight(d.strict, space))}
	if d.strict[top.start] != '{' {
		return "", fmt.Errorf("line %d should begin a JSON object", d.line(top.start))
	}
	firstKey := top.end - len(strings.TrimLeft(d.strict[top.start+1:top.end], space))
	d.indent = cmp.Or(d.margin(firstKey), "  ")
	servers, found := d.member(top, f.root)
	switch {
	case !found || d.strict[servers.start:servers.end] == "null":
		return d.set(top, f.root, map[string]server{e.Key: f.server(e)}), nil
	case d.strict[servers.start] != '{':
		return "", fmt.Errorf("%q on line %d should be an object", f.root, d.line(servers.start))
	}
	return d.set(servers, e.Key, f.server(e)), nil
}

type span struct{ start, end int }

// member finds a key's value in an object. Of repeated keys the last counts, as it does for clients.
func (d document) member(object span, key string) (value span, found bool) {
	decoder := json.NewDecoder(strings.NewReader(d.strict[object.start:object.end]))
	_, _ = decoder.Token() // The text is known to be valid.
	for decoder.More() {
		name, _ := decoder.Token()
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		if end := object.start + int(decoder.InputOffset()); name == key {
			value, found = span{end - len(raw), end}, true
		}
	}
	return value, found
}

// set returns the text with the key's value replaced, or added as the object's last member.
func (d document) set(object span, key string, value any) string {
	outer := d.margin(object.start)
	inner := outer + d.indent
	rendered := strings.ReplaceAll(indented(value, inner, d.indent), "\n", d.newline)
	if old, found := d.member(object, key); found {
		return d.text[:old.start] + rendered + d.text[old.end:]
	}
	brace := object.end - 1
	lastToken := len(strings.TrimRight(d.uncommented[:brace], space))
	lastComment := len(strings.TrimRight(d.text[:brace], space))
	comma, added := "", d.newline+inner+indented(key, "", "")+": "+rendered
	switch d.text[lastToken-1] {
	case '{':
	case ',':
		added += ","
	default:
		comma = ","
	}
	if !strings.Contains(d.text[lastComment:brace], "\n") {
		added += d.newline + outer
	}
	return d.text[:lastToken] + comma + d.text[lastToken:lastComment] + added + d.text[lastComment:]
}

func (d document) line(at int) int { return 1 + strings.Count(d.text[:max(0, at)], "\n") }

// margin is the indentation of the line that holds the offset.
func (d document) margin(at int) string {
	line := d.text[strings.LastIndexByte(d.text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// endLine finishes the last line of a text that has any.
func endLine(text, newline string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newline
}
