package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func TestANewerCatalogIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#%41 name.db")
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`); err != nil {
		t.Fatal(err)
	}
	_ = s.Close()
	before, _ := os.ReadFile(path)
	_, err = Open(t.Context(), path)
	if after, _ := os.ReadFile(path); !fault.Is(err, fault.Conflict) || len(before) == 0 || !bytes.Equal(before, after) {
		t.Fatalf("got %v, with %d bytes before and %d after", err, len(before), len(after))
	}
}

func TestADamagedCatalogIsNamedAndKept(t *testing.T) {
	path, junk := filepath.Join(t.TempDir(), "catalog.db"), bytes.Repeat([]byte("junk"), 2000)
	if err := os.WriteFile(path, junk, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(t.Context(), path)
	if after, _ := os.ReadFile(path); !fault.Is(err, fault.Unavailable) || !bytes.Equal(after, junk) {
		t.Fatalf("got %v", err)
	}
}
