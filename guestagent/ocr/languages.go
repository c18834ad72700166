package ocr

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func defaultLanguages() []string { return []string{"eng", "ara"} }

// Languages returns the languages to read, the defaults if none is named, or says which package is missing.
func (e *Engine) Languages(ctx context.Context, languages []string) ([]string, error) {
	if len(languages) == 0 {
		return defaultLanguages(), nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	missing := func(language string) bool { return !slices.Contains(e.installed, language) }
	if slices.ContainsFunc(languages, missing) {
		out, err := exec.CommandContext(ctx, "tesseract", "--list-langs").Output()
		if err != nil {
			return nil, failed(ctx, err)
		}
		_, list, _ := strings.Cut(string(out), "\n")
		e.installed = slices.DeleteFunc(strings.Fields(list), func(name string) bool { return name == "osd" })
	}
	if i := slices.IndexFunc(languages, missing); i >= 0 {
		return nil, fault.New(fault.NotFound, "OCR has no language %q; it has %s", languages[i], strings.Join(e.installed, ", ")).
			Try("Languages are tesseract's codes, such as deu or chi_sim. The owner adds one with `computer-mcp configure --apt tesseract-ocr-%s`.",
				strings.ReplaceAll(strings.ToLower(languages[i]), "_", "-"))
	}
	return languages, nil
}

func failed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Unavailable, "OCR failed: %v", err).Try("Call computer_selfcheck, or look with desktop_screenshot.")
}
