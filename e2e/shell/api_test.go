package shell

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// signIn returns the computer's address on the console's port, and the owner's token.
func signIn(t *testing.T, m *harness.Computer) (base, token string) {
	link, err := url.Parse(strings.TrimSpace(m.Must(t, "open", "--print")))
	check(t, err)
	response, err := http.Post("http://"+link.Host+"/v1/console/sign-in", "application/json", strings.NewReader(`{"code": "`+strings.TrimPrefix(link.Fragment, "code=")+`"}`))
	check(t, err)
	defer response.Body.Close()
	var credential struct{ Token string }
	check(t, json.NewDecoder(response.Body).Decode(&credential))
	return link.Host + "/v1/computers/" + m.Name, credential.Token
}

func TestFileRoutes(t *testing.T) {
	m, ctx := start(t), t.Context()
	c, err := client.New(client.Options{Home: m.Catalog.Home, Executable: harness.Binary})
	check(t, err)
	box := c.Computer(m.Name)
	refused := func(code fault.Code, err error) {
		t.Helper()
		if !fault.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	download := func(path string) []byte {
		body, err := box.Download(ctx, path)
		check(t, err)
		defer body.Close()
		data, err := io.ReadAll(body)
		check(t, err)
		return data
	}

	const name = `dir/a "b" & 测.html`
	want, _ := io.ReadAll(noise(3 << 20))
	_, err = box.Upload(ctx, name, noise(3<<20), false)
	check(t, err)
	// A refusal comes at once, however much is yet to be sent.
	_, err = box.Upload(ctx, name, noise(1<<40), false)
	refused(fault.AlreadyExists, err)
	if _, err = box.Upload(ctx, name, io.MultiReader(noise(1<<20), iotest.ErrReader(errors.New("unplugged"))), true); err == nil {
		t.Error("a broken upload succeeded")
	}
	harness.Eventually(t, "the broken upload to be cleared", func() bool { return m.Sh(t, "ls -A dir | wc -l") == "1" })
	if !bytes.Equal(download(name), want) {
		t.Error("the download differs from the first upload")
	}

	check(t, box.Mkdir(ctx, "dir/empty"))
	_, err = box.Upload(ctx, "note", strings.NewReader(""), false)
	check(t, err)
	refused(fault.AlreadyExists, box.Rename(ctx, "note", name))
	check(t, box.Rename(ctx, "note", "dir/note"))
	if listing, err := box.List(ctx, "dir", 1); err != nil || listing.Total != 3 || listing.Entries[0].Name != "empty" || len(download("dir/note")) != 0 {
		t.Errorf("got %+v, %v", listing, err)
	}
	m.Sh(t, "ln -s ~/.profile dir/link")
	packed := download("dir")
	folder, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	check(t, err)
	if got, _ := fs.ReadFile(folder, name); !bytes.Equal(got, want) || len(folder.File) != 4 {
		t.Errorf("the zip has %d entries, and %d bytes of the file", len(folder.File), len(got))
	}

	base, token := signIn(t, m)
	request, _ := http.NewRequest(http.MethodGet, "http://"+base+"/files/content?path="+url.QueryEscape(name), nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	h := response.Header
	if kind, about, _ := mime.ParseMediaType(h.Get("Content-Disposition")); kind != "attachment" || "dir/"+about["filename"] != name || response.ContentLength != 3<<20 ||
		h.Get("Content-Type") != "application/octet-stream" || h.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("the headers are %v", h)
	}

	_, err = box.Download(ctx, "dir/link")
	refused(fault.Forbidden, err)
	refused(fault.InvalidArgument, box.Remove(ctx, "/workspace"))
	check(t, box.Remove(ctx, "dir"))
	refused(fault.NotFound, box.Remove(ctx, "dir"))
}

func TestATerminalSurvivesAReloadAndTheDaemon(t *testing.T) {
	m := start(t)
	attach := func() (*websocket.Conn, *transcript) {
		base, token := signIn(t, m)
		ws, response, err := (&websocket.Dialer{Subprotocols: []string{"computer-mcp", "bearer." + token}}).Dial("ws://"+base+"/terminals/main?cols=99&rows=33", nil)
		check(t, err)
		check(t, response.Body.Close())
		t.Cleanup(func() { _ = ws.Close() })
		out := new(transcript)
		go func() {
			for _, data, err := ws.ReadMessage(); err == nil; _, data, err = ws.ReadMessage() {
				_, _ = out.Write(bytes.TrimLeft(data, "\x01"))
			}
		}()
		return ws, out
	}
	ws, out := attach()
	check(t, ws.WriteMessage(websocket.BinaryMessage, []byte("kept=$((6*7)); stty size\r")))
	out.expect(t, "33 99")
	check(t, ws.WriteJSON(args{"resize": args{"cols": 70, "rows": 21}}))
	check(t, ws.WriteMessage(websocket.BinaryMessage, []byte("stty size\r")))
	out.expect(t, "21 70")
	m.Catalog.Must(t, "daemon", "stop")

	ws, out = attach()
	out.expect(t, "21 70")
	check(t, ws.WriteMessage(websocket.BinaryMessage, []byte("exit $kept\r")))
	out.expect(t, `{"exitCode":42}`)
}
