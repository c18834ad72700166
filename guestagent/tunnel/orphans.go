package tunnel

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// listOrphans finds the connections that a tunnel left behind when its daemon was killed.
func listOrphans() (flows []wire.Flow) {
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // There may be no IPv6.
		for line := range strings.Lines(string(text)) {
			const established, finWait2 = "01", "05"
			fields := strings.Fields(line)
			if len(fields) < 4 || fields[3] != established && fields[3] != finWait2 {
				continue
			}
			flow := wire.Flow{Local: procAddress(fields[1]), Remote: procAddress(fields[2])}
			if own := flow.Local.Addr().String(); own == wire.TunnelGuest || own == wire.TunnelGuest6 {
				flows = append(flows, flow)
			}
		}
	}
	return flows[:min(len(flows), limits.Connections)]
}

// procAddress reads the kernel's spelling, which prints each four bytes of an address as a native number.
func procAddress(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(addr.Unmap(), uint16(port))
}
