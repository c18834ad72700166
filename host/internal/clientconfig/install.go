package clientconfig

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/moby/sys/atomicwriter"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const byteOrderMark = "\uFEFF"

// Check reports why Install would refuse the file, and changes nothing.
func Check(client, path string) error {
	c, err := plan(client, path, Entry{Key: Key("check", "000000000000")})
	if err != nil {
		return err
	}
	dir := filepath.Dir(c.path)
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".computer-mcp-")
	if err != nil {
		return unwritable(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Install adds the entry to the client's file at path, and keeps every other byte of it.
func Install(client, path string, e Entry) error {
	c, err := plan(client, path, e)
	if err != nil {
		return err
	}
	if err = os.MkdirAll(filepath.Dir(c.path), 0o755); err == nil {
		err = atomicwriter.WriteFile(c.path, c.text, c.mode)
	}
	return unwritable(path, err)
}

type change struct {
	path string
	text []byte
	mode fs.FileMode
}

func plan(client, path string, e Entry) (change, error) {
	f, err := formatOf(client)
	if err != nil {
		return change{}, err
	}
	if f.root == "" {
		return change{}, errNoFile
	}
	c := change{path: linkTarget(path), mode: 0o644}
	if info, err := os.Stat(c.path); err == nil {
		if c.mode = info.Mode(); !c.mode.IsRegular() || c.mode&0o200 == 0 {
			return c, unwritable(path, errors.New("it is read-only or not a file"))
		}
	}
	old, err := os.ReadFile(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, unwritable(path, err)
	}
	if c.text, err = f.merge(old, e); err != nil {
		return c, fault.New(fault.InvalidArgument, "%s was left as it is: %v", path, err).
			Try("Correct the file and run the command again, or leave out `--install` and `--scope` and add the printed entry yourself.")
	}
	return c, nil
}

// linkTarget is the file that a write to path should replace, which may not exist yet.
func linkTarget(path string) string {
	for range 40 {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

func (f format) merge(old []byte, e Entry) ([]byte, error) {
	body, marked := bytes.CutPrefix(old, []byte(byteOrderMark))
	if bytes.IndexByte(body, 0) >= 0 || f.toml && !utf8.Valid(body) {
		return nil, errors.New("it is not saved as UTF-8, which the client needs too")
	}
	newline := "\n"
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}
	merge := f.mergeJSON
	if f.toml {
		merge = f.mergeTOML
	}
	text, err := merge(string(body), newline, e)
	if marked {
		text = byteOrderMark + text
	}
	return []byte(text), err
}

func unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Forbidden, "cannot change %s: %v", path, err).
		Try("Make it writable, or leave out `--install` and `--scope` and add the printed entry yourself.")
}
