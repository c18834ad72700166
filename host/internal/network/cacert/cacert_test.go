package cacert

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func certificate(t *testing.T, name string) (der []byte, text string) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return der, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	der, text := certificate(t, "Acme Root")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for form, file := range map[string]string{
		"DER": string(der), "PEM": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "UTF-16": wide,
		"indented": strings.ReplaceAll("ca: |\n"+text, "\n", "\n    "), "one line": strings.ReplaceAll(text, "\n", " "),
		"after a key and a note": "Bag Attributes\n-----BEGIN PRIVATE KEY-----\n" + base64.StdEncoding.EncodeToString([]byte("key")) + "\n-----END PRIVATE KEY-----\n" + text,
	} {
		if found, err := Parse([]byte(file)); err != nil || len(found) != 1 || !bytes.Equal(found[0].DER, der) || found[0].Name != "Acme Root" {
			t.Errorf("%s: %v, %v", form, found, err)
		}
	}
	for form, file := range map[string]string{"empty": "", "a page": "<html>", "cut short": text + text[:200], "cut DER": string(der[:100])} {
		if found, err := Parse([]byte(file)); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%s: %v, %v", form, found, err)
		}
	}
	if _, err := Parse(make([]byte, limits.CACertFileBytes+1)); !fault.Is(err, fault.TooLarge) {
		t.Errorf("a huge file: %v", err)
	}
}

func TestEdit(t *testing.T) {
	der, root := certificate(t, "Root")
	_, issuer := certificate(t, "Issuer")
	list, err := Edit(nil, [][]byte{[]byte(root + issuer), der}, nil)
	if err != nil || len(list) != 2 {
		t.Fatalf("a bundle and a repeat gave %v, %v", list, err)
	}
	for _, name := range []string{"root", list[0].SHA256[:16], strings.ToUpper(list[0].SHA256[:2] + ":" + list[0].SHA256[2:])} {
		if left, err := Edit(list, nil, []string{name}); err != nil || len(left) != 1 || left[0].Name != "Issuer" {
			t.Errorf("removing %q left %v, %v", name, left, err)
		}
	}
	if _, err := Edit(list, nil, []string{""}); !fault.Is(err, fault.NotFound) {
		t.Errorf("removing nothing: %v", err)
	}
}
