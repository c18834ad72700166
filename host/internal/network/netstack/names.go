package netstack

import (
	"container/list"
	"encoding/binary"
	"hash/crc32"
	"net/netip"
	"sync"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Names get the addresses of 198.18.0.0/15, after the first 256, which are the tunnel's own.
const (
	firstAddress = 198<<24 | 18<<16
	addressCount = 1 << 17
	reserved     = 256
)

// names gives each name an address of its own, so that a packet tells which name it is for.
type names struct {
	mu        sync.Mutex
	byName    map[string]*list.Element
	byAddress map[netip.Addr]*list.Element
	// recent has the entry unused longest at its back.
	recent list.List
}

type entry struct {
	name string
	addr netip.Addr
}

// address follows from the name, so that one which a program kept from an earlier daemon does not lead to another host.
func (n *names) address(name string) netip.Addr {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byName == nil {
		n.byName, n.byAddress = map[string]*list.Element{}, map[netip.Addr]*list.Element{}
	}
	if known := n.byName[name]; known != nil {
		n.recent.MoveToFront(known)
		return known.Value.(entry).addr
	}
	if n.recent.Len() >= limits.NetworkNames {
		oldest := n.recent.Remove(n.recent.Back()).(entry)
		delete(n.byName, oldest.name)
		delete(n.byAddress, oldest.addr)
	}
	for hash := crc32.ChecksumIEEE([]byte(name)); ; hash++ {
		addr := netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, firstAddress+reserved+hash%(addressCount-reserved))))
		if n.byAddress[addr] == nil {
			element := n.recent.PushFront(entry{name, addr})
			n.byName[name], n.byAddress[addr] = element, element
			return addr
		}
	}
}

// host is the name behind an address, or the address itself if it is a real one. It is false for one that was never given out.
func (n *names) host(addr netip.Addr) (string, bool) {
	if !addr.Is4() || wire.IsMeshAddress(addr) || binary.BigEndian.Uint32(addr.AsSlice())&^(addressCount-1) != firstAddress {
		return addr.String(), true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	known := n.byAddress[addr]
	if known == nil {
		return "", false
	}
	n.recent.MoveToFront(known)
	return known.Value.(entry).name, true
}
