package supervisor

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	systemBundle = "/etc/ssl/certs/ca-certificates.crt"
	// addedBundle holds the owner's certificates alone.
	addedBundle    = "/etc/ssl/computer-mcp.pem"
	addedDir       = "/usr/local/share/ca-certificates/computer-mcp"
	chromiumPolicy = "/etc/chromium/policies/managed/certificates.json"
)

// trust makes these the certificates that are trusted besides the image's.
// They stay out of the home folder, so that a copy of it carries no trust along.
func (d *desktop) trust(certificates [][]byte) error {
	var bundle []byte
	files := map[string][]byte{}
	for _, der := range certificates {
		text, sum := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), sha256.Sum256(der)
		files[fmt.Sprintf("%s/%x.crt", addedDir, sum[:8])], bundle = text, append(bundle, text...)
	}
	if present, err := os.ReadFile(addedBundle); err == nil && bytes.Equal(present, bundle) {
		return nil
	}
	err := errors.Join(os.RemoveAll(addedBundle), os.RemoveAll(addedDir), trustInChromium(certificates))
	for path, data := range files {
		err = errors.Join(err, writeFile(path, data))
	}
	if err = errors.Join(err, d.runAsRoot("", "update-ca-certificates")); err != nil {
		return err
	}
	// The bundle comes last, so that an interrupted change is repeated.
	return writeFile(addedBundle, bundle)
}

// trustInChromium puts the policy in place whole and with an old date, because
// a running Chromium waits five seconds before it reads one that looks newly written.
func trustInChromium(certificates [][]byte) error {
	if len(certificates) == 0 {
		return os.RemoveAll(chromiumPolicy)
	}
	const draft = "/etc/chromium/certificates.draft"
	policy, err := json.Marshal(map[string][][]byte{"CACertificates": certificates})
	return errors.Join(err, writeFile(draft, policy), os.Chtimes(draft, time.Time{}, time.Unix(1, 0)), os.Rename(draft, chromiumPolicy))
}
