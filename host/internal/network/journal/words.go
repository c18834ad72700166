package journal

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (t Target) rule() policy.Rule { return policy.Rule{Host: t.Host, Port: t.Port} }

// describe is a line of the network channel.
func (j *Journal) describe(t Target, r Result, count int, repeat bool) string {
	what := t.Protocol + " " + t.rule().String()
	switch {
	case t.Protocol == "":
		return fmt.Sprintf("refused %d more, too fast to list", count)
	case repeat:
		what += fmt.Sprintf(" (%d more)", count)
	}
	switch {
	case r.Refused != policy.Admitted:
		line := "refused " + what + ": " + reason(r.Refused) + "."
		if command := j.command(t, r.Refused); command != "" {
			line += " The owner can admit it with `" + command + "`."
		}
		return line
	case r.Failure != "":
		return "failed " + what + ": " + r.Failure
	case t.Protocol == DNS:
		return "looked up " + t.Host
	}
	return "connected " + what
}

func reason(v policy.Verdict) string {
	switch v {
	case policy.NotAllowed:
		return "it is not an allowed host"
	case policy.NotPublic:
		return "it is the host, or on a private network"
	case policy.NotInMesh:
		return "a copy reaches only those in its mesh, by TCP, and not their host ports"
	case policy.Console:
		return "a console's port is never open to a computer"
	case policy.TooMany:
		return fmt.Sprintf("the computer is at its limit of %d connections, or opens them too fast", limits.Connections)
	}
	return "it is no machine's name or address"
}

// command is safe to paste, because such a target's host has been normalized.
func (j *Journal) command(t Target, v policy.Verdict) string {
	if v != policy.NotAllowed && v != policy.NotPublic {
		return ""
	}
	flag := "--allow-host " + t.rule().String()
	switch {
	case policy.IsLocalhost(t.Host):
		flag = fmt.Sprint("--host-port ", t.Port)
	case strings.Contains(flag, "["):
		flag = "--allow-host '" + t.rule().String() + "'"
	}
	return "computer-mcp configure --name " + j.computer + " " + flag
}

// publicRule admits a target that looks public. The guest chose the name, and a refused one
// is never looked up, so the rule must not let it lead to a private address.
func (t Target) publicRule(v policy.Verdict) string {
	if v != policy.NotAllowed {
		return ""
	}
	rule := t.rule()
	if _, err := netip.ParseAddr(t.Host); err != nil {
		if policy.LooksPrivate(t.Host) {
			return ""
		}
		rule.Public = true
	}
	return rule.String()
}
