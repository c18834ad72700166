package schema

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Summary returns the arguments as the audit log may hold them. A string is replaced by its length,
// as "textLength": 12, unless it is an enum or its log tag lets all or part of it through:
//
//	keep     all of it
//	url      without credentials, query and fragment
//	program  the name of a command's program
//	key      a key or chord, unless it types a character
func (s *Schema) Summary(values Values) json.RawMessage {
	text, _ := json.Marshal(s.summarize(map[string]any(values))) // It came from JSON, so it goes back.
	return text
}

func (s *Schema) summarize(value any) any {
	switch v := value.(type) {
	case string:
		if kept := s.loggable(v); kept != "" {
			return fmt.Sprintf("%.300s", kept)
		}
		return nil
	case []any:
		if s.Items.Type == "object" {
			return len(v)
		}
		items := make([]any, min(len(v), 20))
		for i := range items {
			if items[i] = s.Items.summarize(v[i]); items[i] == nil {
				return len(v)
			}
		}
		return items
	case map[string]any:
		kept := make(map[string]any, len(v))
		for name, member := range v {
			if summary := s.Properties.find(name).summarize(member); summary != nil {
				kept[name] = summary
			} else {
				kept[name+"Length"] = utf8.RuneCountInString(member.(string))
			}
		}
		return kept
	}
	return value
}

func (s *Schema) loggable(text string) string {
	switch {
	case s.log == "keep" || len(s.Enum) > 0:
		return text
	case s.log == "url":
		return BareURL(text)
	case s.log == "program":
		return Program(text)
	case s.log == "key" && !typesCharacter(text):
		return text
	}
	return ""
}

// BareURL is an address without the parts that carry values: credentials, query, fragment, and the body of a data URL.
func BareURL(text string) string {
	if !strings.Contains(text, ":") || strings.HasPrefix(text, "localhost:") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String(), "//")
}

// Program is the name of the program that a command line begins with, or empty if it begins with anything else.
func Program(command string) string {
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._+-", r)
		}) {
			break
		}
		return path.Base(word)
	}
	return ""
}

// typesCharacter reports whether a key could be one letter of a password. Only shortcuts and editing keys are not.
func typesCharacter(chord string) bool {
	if strings.ContainsFunc(chord, unicode.IsSpace) {
		return true
	}
	for key := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(chord, "_", "")), "+") {
		switch strings.TrimPrefix(key, "arrow") {
		case "ctrl", "control", "alt", "super", "meta", "cmd", "enter", "return", "tab", "esc", "escape", "backspace", "delete",
			"up", "down", "left", "right", "home", "end", "pageup", "pagedown", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12":
			return false
		}
	}
	return true
}
