package link

import (
	"context"
	"errors"
	"io"
)

// Method names a call with one request and one reply. Both ends share the declaration.
type Method[Request, Reply any] string

// Call runs the method at the other end. Ending ctx cancels it there.
func (m Method[Request, Reply]) Call(ctx context.Context, c *Client, request Request) (Reply, error) {
	var reply Reply
	s, err := c.open(ctx, string(m), request)
	if err != nil {
		return reply, err
	}
	defer s.Close()
	if err = s.Recv(&reply); errors.Is(err, io.EOF) {
		err = malformed("a call ended without a reply")
	}
	return reply, err
}

// Handle makes mux answer the method with fn.
func (m Method[Request, Reply]) Handle(mux *Mux, fn func(context.Context, Request) (Reply, error)) {
	Channel[Request](m).Handle(mux, func(ctx context.Context, request Request, s *Stream) error {
		reply, err := fn(ctx, request)
		if err != nil {
			return err
		}
		return s.Send(reply)
	})
}

// Channel names a call with one request, followed by any messages in both directions.
type Channel[Request any] string

// Open starts the call. The caller closes the stream; ending ctx does so too.
func (m Channel[Request]) Open(ctx context.Context, c *Client, request Request) (*Stream, error) {
	return c.open(ctx, string(m), request)
}

// Handle makes mux answer the channel with fn. What fn returns is the last thing that the caller receives:
// its error, or io.EOF for nil.
func (m Channel[Request]) Handle(mux *Mux, fn func(context.Context, Request, *Stream) error) {
	mux.handlers[string(m)] = func(ctx context.Context, s *Stream) error {
		var request Request
		if err := s.Recv(&request); err != nil {
			return err
		}
		return fn(ctx, request, s)
	}
}
