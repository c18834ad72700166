package limits

import "time"

const (
	// NativeAnswer is how long a native application has to describe a window. After that its pixels are read instead.
	NativeAnswer = 3 * time.Second
	// NativeElements is the most objects that are asked about in one native window.
	NativeElements = 10_000
	// NativeText is the most characters read from one editor or terminal. Of a longer text, the part on screen is read.
	NativeText = 8_000
	// OCRTime is how long one reading may spend on OCR. What it had read by then is remembered, so another call goes on from there.
	OCRTime = 40 * time.Second
	// OCRLanguages is the most languages that one reading may name.
	OCRLanguages = 4
	// RemarkBytes is how much of a reading may go to remarks on windows, such as that one is covered.
	RemarkBytes = 2_000
	// WindowWait is how long open_application waits for a window.
	WindowWait = 8 * time.Second
	// CrashOutputBytes is how much of the end of a program's standard error open_application returns.
	CrashOutputBytes = 4 << 10
)
