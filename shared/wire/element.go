package wire

// Outline is what is on a screen or a page, one element a line.
type Outline struct {
	Text string `json:"text"`
}
