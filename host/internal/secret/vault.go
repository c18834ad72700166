// Package secret keeps the values that agents type by name, and masks them in whatever comes back from a guest.
// Each computer's are one private file, apart from the database, so that a copy of the computer can leave them out.
package secret

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Vault holds the secrets of a catalog's computers.
type Vault struct {
	dir    catalog.Dir
	events *event.Bus

	// writing is held while a file is replaced, which calls must not wait for.
	writing sync.Mutex
	// shelves has a *shelf for each computer with secrets.
	shelves sync.Map
}

// shelf is one computer's secrets, sorted by name. It never changes.
type shelf struct {
	secrets []stored
	mask    *Mask
}

type stored struct {
	wire.Secret
	SetAt time.Time `json:"setAt"`
}

// Load reads the secrets of these computers.
func Load(dir catalog.Dir, events *event.Bus, computerIDs []string) (*Vault, error) {
	v := &Vault{dir: dir, events: events}
	for _, id := range computerIDs {
		var secrets []stored
		text, err := os.ReadFile(dir.Secrets(id))
		if err == nil {
			err = json.Unmarshal(text, &secrets)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.Unavailable, "the secrets in %s cannot be read: %v", dir.Secrets(id), err).Try("Delete that file, and set them again.")
		}
		v.shelve(id, secrets)
	}
	return v, nil
}

func (v *Vault) shelve(computerID string, secrets []stored) {
	if len(secrets) == 0 {
		v.shelves.Delete(computerID)
		return
	}
	mask := new(Mask)
	for _, s := range secrets {
		mask.add(s.Name, s.Value)
	}
	v.shelves.Store(computerID, &shelf{secrets, mask})
}

func (v *Vault) shelf(computerID string) shelf {
	if s, ok := v.shelves.Load(computerID); ok {
		return *s.(*shelf)
	}
	return shelf{}
}

// Mask returns what hides a computer's secrets. It is nil, and does nothing, if there are none.
func (v *Vault) Mask(computerID string) *Mask {
	if v == nil {
		return nil
	}
	return v.shelf(computerID).mask
}

// List describes a computer's secrets.
func (v *Vault) List(computerID string) []apitype.Secret {
	list := []apitype.Secret{}
	for _, s := range v.shelf(computerID).secrets {
		list = append(list, s.describe())
	}
	return list
}

func (s stored) describe() apitype.Secret {
	d := Describe(s.Secret)
	d.SetAt = s.SetAt
	return d
}

// Describe gives a secret without its value.
func Describe(s wire.Secret) apitype.Secret {
	d := apitype.Secret{Name: s.Name, Apps: s.Apps}
	for _, site := range s.Sites {
		d.Sites = append(d.Sites, site.String())
	}
	return d
}

// Get returns a secret with its value, to be typed.
func (v *Vault) Get(computerID, name string) (*wire.Secret, error) {
	var names []string
	for _, s := range v.shelf(computerID).secrets {
		if strings.EqualFold(s.Name, name) {
			return &s.Secret, nil
		}
		names = append(names, s.Name)
	}
	hint := "The owner stores one with `computer-mcp secret set KEY --site HOST`."
	if names != nil {
		hint = "There are: " + strings.Join(names, ", ") + ". " + hint
	}
	return nil, fault.New(fault.NotFound, "there is no secret %.80q", name).Try("%s", hint)
}

// Set stores a secret from Parse, in place of any of its name.
func (v *Vault) Set(computerID string, secret wire.Secret) (apitype.Secret, error) {
	s := stored{secret, time.Now().UTC().Truncate(time.Second)}
	return s.describe(), v.replace(computerID, s.Name, s)
}

// Delete removes a secret.
func (v *Vault) Delete(computerID, name string) error { return v.replace(computerID, name) }

func (v *Vault) replace(computerID, name string, with ...stored) error {
	v.writing.Lock()
	defer v.writing.Unlock()
	secrets := slices.DeleteFunc(slices.Clone(v.shelf(computerID).secrets), func(s stored) bool { return strings.EqualFold(s.Name, name) })
	if secrets = append(secrets, with...); len(secrets) > limits.Secrets {
		return fault.New(fault.TooLarge, "the computer has %d secrets, which is the limit", limits.Secrets).Try("Delete one first.")
	}
	slices.SortFunc(secrets, func(a, b stored) int { return strings.Compare(a.Name, b.Name) })
	text, _ := json.Marshal(secrets) // They are strings and times.
	if err := catalog.WriteFile(v.dir.Secrets(computerID), text); err != nil {
		return err
	}
	v.shelve(computerID, secrets)
	v.events.Publish("secrets", computerID)
	return nil
}

// Forget drops the secrets of a computer whose files have been deleted.
func (v *Vault) Forget(computerID string) { v.shelves.Delete(computerID) }
