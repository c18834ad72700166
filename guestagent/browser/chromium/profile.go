package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// prepare readies the profile and returns its lock, which the browser inherits and so holds until it exits.
func prepare(ctx context.Context, o Options) (*os.File, error) {
	if err := os.MkdirAll(filepath.Join(o.Profile, "Default"), 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(o.Profile)
	if err != nil {
		return nil, err
	}
	// The browser of a worker that has just died may still be saving its profile.
	for syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			_ = lock.Close()
			return nil, fault.New(fault.Unavailable, "an earlier Chromium still holds the profile").Try("Run `computer-mcp restart`.")
		}
	}
	// With the lock in hand, Chromium's own markers can only be left over from a hard stop or a copy.
	for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
		_ = os.Remove(filepath.Join(o.Profile, name))
	}
	if err := seedPreferences(o); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// seedPreferences gives a new profile its settings. After that they are the owner's to change.
func seedPreferences(o Options) error {
	path := filepath.Join(o.Profile, "Default", "Preferences")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	type object = map[string]any
	off := object{"enabled": false}
	text, err := json.Marshal(object{
		"credentials_enable_service": false,
		"autofill":                   object{"profile_enabled": false, "credit_card_enabled": false},
		"translate":                  off,
		"safebrowsing":               off,
		"alternate_error_pages":      off,
		"search":                     object{"suggest_enabled": false},
		"net":                        object{"network_prediction_options": 2},
		"signin":                     object{"allowed": false, "allowed_on_next_startup": false},
		"browser":                    object{"enable_spellchecking": false},
		"spellcheck":                 object{"dictionaries": []string{}, "dictionary": ""},
		"bookmark_bar":               object{"show_on_all_tabs": false},
		"download":                   object{"default_directory": o.Downloads, "prompt_for_download": false},
		"savefile":                   object{"default_directory": o.Downloads},
		"download_bubble":            object{"partial_view_enabled": false},
		"profile": object{
			"password_manager_leak_detection": false,
			"default_content_setting_values":  object{"automatic_downloads": 1},
		},
		// Docked tools would shift the page inside its window.
		"devtools": object{"preferences": object{"currentDockState": `"undocked"`}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
