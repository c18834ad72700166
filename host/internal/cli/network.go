package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/cacert"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func networkFlags(flags *pflag.FlagSet, change *apitype.Change) {
	flags.StringArrayVar(&change.AllowHost, "allow-host", nil, "admit a `host`, such as example.com, *.example.com or 10.0.0.5:5432; may be repeated")
	flags.StringArrayVar(&change.HostPort, "host-port", nil, "make this `port` of the host's localhost the computer's too; may be repeated")
	flags.Func("ca-cert", "trust the certificates in this PEM or DER `file`; may be repeated", func(path string) error {
		found, err := readCertificates(path)
		for _, c := range found {
			change.CACert = append(change.CACert, c.DER)
		}
		return err
	})
}

func removeNetworkFlags(flags *pflag.FlagSet, change *apitype.Change) {
	flags.StringArrayVar(&change.RemoveAllowHost, "remove-allow-host", nil, "stop admitting a `host`; may be repeated")
	flags.StringArrayVar(&change.RemoveHostPort, "remove-host-port", nil, "take back a `port` of the host; may be repeated")
	flags.Func("remove-ca-cert", "stop trusting a `certificate`, given by file, name or fingerprint; may be repeated", func(given string) error {
		if info, _ := os.Stat(given); info == nil || info.IsDir() {
			change.RemoveCACert = append(change.RemoveCACert, given)
			return nil
		}
		found, err := readCertificates(given)
		for _, c := range found {
			change.RemoveCACert = append(change.RemoveCACert, c.SHA256)
		}
		return err
	})
}

// readCertificates parses on this side, so that a private key in the same file goes nowhere.
func readCertificates(path string) ([]apitype.Certificate, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limits.CACertFileBytes+1))
	if err != nil {
		return nil, err
	}
	found, err := cacert.Parse(data)
	if err != nil {
		// A flag's error is shown as text alone.
		return nil, fmt.Errorf("%s. %s", err.Error(), fault.From(err).Hint)
	}
	return found, nil
}

func networkRows(w io.Writer, c apitype.Config) {
	row(w, "  Network", c.NetworkSummary())
	for _, cert := range c.CACerts {
		row(w, "  Trusts", cert.String())
	}
}

// networkWord fits a column, and does not call a computer offline that reaches named hosts.
func networkWord(c apitype.Config) string {
	if c.Network == apitype.Offline && c.ReachesOutside() {
		return "allowed hosts"
	}
	return c.Network
}
