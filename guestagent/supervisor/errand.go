package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// errand is what the worker asks of PID 1: an interface, or else to trust the certificates.
// The answer is one line, which is empty unless it tells of a failure.
type errand struct {
	Interface    bool
	Certificates [][]byte
}

// serveErrands returns the worker's end of a socket that nobody else can reach, and answers on it until that end is closed.
func (d *desktop) serveErrands() (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	go func() {
		own := os.NewFile(uintptr(pair[0]), "errands")
		defer own.Close()
		for decoder := json.NewDecoder(own); ; {
			var e errand
			if decoder.Decode(&e) != nil {
				return
			}
			d.runErrand(pair[0], e)
		}
	}()
	return os.NewFile(uintptr(pair[1]), "errands"), nil
}

func (d *desktop) runErrand(socket int, e errand) {
	var (
		rights []byte
		fd     int
		err    error
	)
	if !e.Interface {
		err = d.trust(e.Certificates)
	} else if fd, err = d.openInterface(); err == nil {
		defer unix.Close(fd)
		rights = unix.UnixRights(fd)
	}
	reply := "\n"
	if err != nil {
		reply = fmt.Sprintf("%.500s\n", err)
	}
	_ = unix.Sendmsg(socket, []byte(reply), rights, nil, unix.MSG_NOSIGNAL) // If this fails, the worker has gone.
}

// Errands is the worker's way to what needs root.
type Errands struct {
	mu   sync.Mutex
	conn *net.UnixConn
}

// InheritErrands takes the socket that PID 1 handed down, and keeps it from the worker's children.
func InheritErrands() (*Errands, error) {
	inherited := os.NewFile(4, "errands")
	defer inherited.Close()
	conn, err := net.FileConn(inherited)
	if err != nil {
		return nil, err
	}
	return &Errands{conn: conn.(*net.UnixConn)}, nil
}

func (e *Errands) ask(asked errand) (control []byte, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := json.NewEncoder(e.conn).Encode(asked); err != nil {
		return nil, err
	}
	reply, control := make([]byte, 4<<10), make([]byte, unix.CmsgSpace(4))
	n, controlBytes, _, _, err := e.conn.ReadMsgUnix(reply, control)
	if err == nil && n > 1 {
		err = errors.New(string(reply[:n-1]))
	}
	return control[:controlBytes], err
}

// OpenInterface implements tunnel.System.
func (e *Errands) OpenInterface() (*os.File, error) {
	control, err := e.ask(errand{Interface: true})
	if err != nil {
		return nil, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return os.NewFile(uintptr(fds[0]), interfaceName), nil
		}
	}
	return nil, errors.New("the network interface did not reach the worker, which may be out of descriptors")
}

// Trust implements tunnel.System.
func (e *Errands) Trust(certificates [][]byte) error {
	_, err := e.ask(errand{Certificates: certificates})
	return err
}
