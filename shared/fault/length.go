package fault

import "unicode/utf8"

// CheckLength refuses a text of more than limit characters.
func CheckLength(what, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return New(TooLarge, "%s has %d characters, over the limit of %d", what, n, limit).Try("Shorten it, or put the detail in a file.")
	}
	return nil
}
