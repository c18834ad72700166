package link

import (
	"io"
	"net"
	"sync"

	"github.com/gorilla/websocket"
)

// pendingBytes bounds what waits to be written, which is also the most that a new call queues behind.
const pendingBytes = 256 << 10

// socket presents a websocket as a byte stream. Writes made close together leave as one
// message, since each message costs a wake-up in every relay between host and guest.
type socket struct {
	ws      *websocket.Conn
	message io.Reader

	mu      sync.Mutex
	changed sync.Cond
	pending []byte
	err     error
}

func newSocket(ws *websocket.Conn) *socket {
	s := &socket{ws: ws}
	s.changed.L = &s.mu
	go s.flush()
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	for {
		if s.message == nil {
			_, r, err := s.ws.NextReader()
			if err != nil {
				return 0, err
			}
			s.message = r
		}
		n, err := s.message.Read(p)
		if err != io.EOF {
			return n, err
		}
		s.message = nil
		if n > 0 {
			return n, nil
		}
	}
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) >= pendingBytes && s.err == nil {
		s.changed.Wait()
	}
	if s.err != nil {
		return 0, s.err
	}
	s.pending = append(s.pending, p...)
	s.changed.Broadcast()
	return len(p), nil
}

func (s *socket) flush() {
	var out []byte
	for {
		s.mu.Lock()
		for len(s.pending) == 0 && s.err == nil {
			s.changed.Wait()
		}
		if s.err != nil {
			s.mu.Unlock()
			return
		}
		out, s.pending = s.pending, out[:0]
		s.changed.Broadcast()
		s.mu.Unlock()
		if s.ws.WriteMessage(websocket.BinaryMessage, out) != nil {
			_ = s.Close()
			return
		}
	}
}

func (s *socket) Close() error {
	s.mu.Lock()
	s.err = net.ErrClosed
	s.changed.Broadcast()
	s.mu.Unlock()
	return s.ws.Close()
}
