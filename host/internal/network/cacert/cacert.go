// Package cacert reads the certificates that an owner wants a computer to trust.
package cacert

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Parse returns the certificates of a PEM or DER file. Keys and other text in it are left out.
func Parse(file []byte) ([]apitype.Certificate, error) {
	if len(file) > limits.CACertFileBytes {
		return nil, fault.New(fault.TooLarge, "a file of certificates may have at most %d KB", limits.CACertFileBytes>>10).Try("Give only your company's certificate.")
	}
	parsed, err := x509.ParseCertificates(file)
	if err != nil {
		if parsed, err = parsePEM(file); err != nil {
			return nil, err
		}
	}
	if len(parsed) == 0 {
		return nil, fault.New(fault.InvalidArgument, "the file holds no certificate in PEM or DER form").
			Try("Give the file with -----BEGIN CERTIFICATE-----. Convert a .p7b with `openssl pkcs7 -print_certs`, and a .pfx with `openssl pkcs12 -nokeys`.")
	}
	var found []apitype.Certificate
	for _, c := range parsed {
		sum := sha256.Sum256(c.Raw)
		found = append(found, apitype.Certificate{Name: cmp.Or(c.Subject.CommonName, c.Subject.String()), SHA256: hex.EncodeToString(sum[:]), DER: c.Raw})
	}
	return found, nil
}

// parsePEM does not use encoding/pem, which silently passes over a block that is indented or damaged.
func parsePEM(file []byte) (parsed []*x509.Certificate, err error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	blocks := regexp.MustCompile(`-----BEGIN (?:X509 )?CERTIFICATE-----([^-]*)`).FindAllSubmatch(text, -1)
	for i, block := range blocks {
		der, err := base64.StdEncoding.DecodeString(string(bytes.Join(bytes.Fields(block[1]), nil)))
		var c *x509.Certificate
		if err == nil {
			c, err = x509.ParseCertificate(der)
		}
		if err != nil {
			return nil, fault.New(fault.InvalidArgument, "certificate %d of the file is damaged: %v", i+1, err).Try("Export or copy it again, whole.")
		}
		parsed = append(parsed, c)
	}
	return parsed, nil
}

// Edit returns the list with the files' certificates added, and without those named by name or by the start of their fingerprint.
func Edit(list []apitype.Certificate, files [][]byte, remove []string) ([]apitype.Certificate, error) {
	list = slices.Clone(list)
	for _, file := range files {
		found, err := Parse(file)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if !slices.ContainsFunc(list, func(have apitype.Certificate) bool { return have.SHA256 == c.SHA256 }) {
				list = append(list, c)
			}
		}
	}
	for _, name := range remove {
		digits, before := strings.ToLower(strings.ReplaceAll(name, ":", "")), len(list)
		list = slices.DeleteFunc(list, func(c apitype.Certificate) bool {
			return strings.EqualFold(c.Name, name) || len(digits) >= 8 && strings.HasPrefix(c.SHA256, digits)
		})
		if len(list) == before {
			return nil, fault.New(fault.NotFound, "the certificate %.100q cannot be removed, because it was never added", name).
				Try("Give its file, or its name or fingerprint as `computer-mcp status` shows them.")
		}
	}
	if len(list) > limits.CACerts {
		return nil, fault.New(fault.TooLarge, "a computer can be given at most %d certificates, and this makes %d", limits.CACerts, len(list)).
			Try("Give only your company's. The public authorities are trusted already.")
	}
	return list, nil
}
