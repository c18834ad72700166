package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// LogChannels lists the computer's log channels and jobs.
func (m *Computer) LogChannels(ctx context.Context) ([]apitype.LogChannel, error) {
	return send[[]apitype.LogChannel](ctx, m.client, http.MethodGet, m.path+"/logs", nil)
}

// LogOptions choose what Logs reads. The zero value is all that is kept of the desktop's channel.
type LogOptions struct {
	Channel string
	// Lines, if set, begins with that many of the last lines.
	Lines int
	// Follow goes on until ctx or the channel's job ends.
	Follow bool
}

// Logs passes a channel to each, page by page. The text is the guest's, and may hold control characters.
func (m *Computer) Logs(ctx context.Context, o LogOptions, each func(apitype.LogPage) error) error {
	start := "cursor=0"
	if o.Lines != 0 {
		start = fmt.Sprint("lines=", o.Lines)
	}
	body, err := m.fetch(ctx, fmt.Sprintf("%s/logs/%s?%s&follow=%t", m.path, url.PathEscape(cmp.Or(o.Channel, wire.DesktopLog)), start, o.Follow))
	if err != nil {
		return err
	}
	defer body.Close()
	for decoder := json.NewDecoder(body); err == nil; {
		var line apitype.Progress[apitype.LogPage]
		switch err = decoder.Decode(&line); {
		case errors.Is(err, io.EOF):
			return nil
		case line.Error != nil:
			return line.Error
		case line.Result != nil:
			err = each(*line.Result)
		}
	}
	return err
}
