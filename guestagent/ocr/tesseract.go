package ocr

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// oneLine is the page segmentation mode for an image that holds a single line of text.
const oneLine = "7"

// tesseract is a running process with its models loaded, which takes several times longer than reading a phrase.
// It reads the names of images from its input and answers each with a table of words.
type tesseract struct {
	cmd   *exec.Cmd
	names io.WriteCloser
	table *bufio.Scanner
	// Images are passed in memory, so that what is on the screen never reaches a disk.
	page, blank *os.File
}

func startTesseract(languages string) (_ *tesseract, err error) {
	t := &tesseract{cmd: exec.Command("tesseract", "stdin", "stdout", "-l", languages, "--psm", oneLine, "--dpi", "192",
		"-c", "stream_filelist=1", "-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0",
		// A row with many dots, as Arabic has, would be thrown away as dirt on the page.
		"-c", "textord_noise_rejrows=0", "-c", "textord_noise_rejwords=0")}
	defer func() {
		if err != nil {
			t.stop()
		}
	}()
	if t.page, err = memoryFile(); err != nil {
		return nil, err
	}
	if t.blank, err = memoryFile(); err != nil {
		return nil, err
	}
	if _, err = t.blank.WriteString("P5 1 1 255\n\xff"); err != nil {
		return nil, err
	}
	t.cmd.ExtraFiles = []*os.File{t.page, t.blank}
	// Its own threads cost more than they save on images this small.
	t.cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	if t.names, err = t.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := t.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	t.table = bufio.NewScanner(out)
	return t, t.cmd.Start()
}

func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("ocr", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "ocr"), nil
}

// read returns the words of s in reading order, placed within s. After an error the process is of no further use.
func (t *tesseract) read(ctx context.Context, s strip) (Phrase, error) {
	defer context.AfterFunc(ctx, func() { _ = t.cmd.Process.Kill() })()
	if _, err := t.page.WriteAt(s.pgm(), 0); err != nil {
		return nil, err
	}
	// Nothing marks the end of a table, so a blank image follows, whose first row does.
	if _, err := io.WriteString(t.names, "/dev/fd/3\n/dev/fd/4\n"); err != nil {
		return nil, err
	}
	var words Phrase
	for pages := 0; t.table.Scan(); {
		// level, page, block, paragraph, line, word, left, top, width, height, confidence, text
		row := strings.Split(t.table.Text(), "\t")
		switch {
		case row[0] == "1":
			if pages++; pages == 2 {
				return words, nil
			}
		case row[0] == "5" && pages == 1 && len(row) == 12:
			if word := parseWord(row, s); word.Text != "" {
				words = append(words, word)
			}
		}
	}
	return nil, fmt.Errorf("tesseract ended: %w", errors.Join(ctx.Err(), t.table.Err(), io.ErrUnexpectedEOF))
}

func parseWord(row []string, s strip) Word {
	number := func(column int) int {
		n, _ := strconv.ParseFloat(row[column], 64)
		return int(n)
	}
	return Word{
		Text:       strings.Trim(row[11], " \u200e\u200f"), // It wraps a word of the other direction in marks.
		Box:        s.locate(image.Rect(number(6), 0, number(6)+number(8), 1)),
		Confidence: number(10),
	}
}

func (t *tesseract) stop() {
	if t.cmd.Process != nil {
		_ = t.cmd.Process.Kill()
		_ = t.cmd.Wait()
	}
	_ = t.page.Close()
	_ = t.blank.Close()
}
