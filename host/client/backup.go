package client

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/backup/envelope"
)

// Backup writes the computer's files, settings, skills, tasks and history, and returns their size.
// Unless it succeeds, what was written is of no use.
func (m *Computer) Backup(ctx context.Context, w io.Writer) (int64, error) {
	content, err := m.fetch(ctx, m.path+"/backup")
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return envelope.Copy(w, content)
}

// Restore makes a new, stopped computer from what Backup wrote.
func (c *Client) Restore(ctx context.Context, backup io.Reader, asked apitype.NewRestore) (apitype.Restored, error) {
	shell, _ := json.Marshal(Shell()) // They are plain strings.
	query := url.Values{"name": {asked.Name}, "context": {asked.Context}, "trust": {strconv.FormatBool(asked.Trust)}}
	return send[apitype.Restored](ctx, c, http.MethodPut, "/v1/restore?"+query.Encode(), fromShell{backup, base64.StdEncoding.EncodeToString(shell)})
}

// fromShell is a request's body that is not JSON, and so has its apitype.Shell in a header.
type fromShell struct {
	io.Reader
	shell string
}
