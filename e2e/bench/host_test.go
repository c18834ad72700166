package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// BenchmarkHost times what the host itself costs, with next to no work in the guest.
func BenchmarkHost(b *testing.B) {
	m := harness.NewCatalog(b).Start(b, "host")
	a := m.Agent(b)
	var starts times
	listed := 0
	for range 30 {
		bridge := a.Bridge(b)
		in, _ := bridge.StdinPipe()
		out, _ := bridge.StdoutPipe()
		replies := bufio.NewReaderSize(out, 1<<20)
		starts.add(func() {
			if err := bridge.Start(); err != nil {
				b.Fatal(err)
			}
			_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`+"\n")
			_, _ = replies.ReadString('\n')
			_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`+"\n")
			list, _ := replies.ReadString('\n')
			if listed = len(list); !strings.Contains(list, "computer_info") {
				b.Fatalf("the tool list is %q", list)
			}
		})
		_ = in.Close()
		_ = bridge.Wait()
	}
	calls := sample(200, func() { a.Must(b, "computer_info", nil) })
	commands := sample(30, func() { m.Must(b, "call", "computer_info") })
	var daemon struct{ PID int }
	m.JSON(b, &daemon, "daemon", "status")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", daemon.PID))
	if err != nil {
		b.Fatal(err)
	}
	report(
		row{name: "MCP start to tool list", ours: starts, note: fmt.Sprintf("%d bytes", listed)},
		row{name: "`computer_info` through MCP", ours: calls, note: fmt.Sprintf("daemon resident: %s", regexp.MustCompile(`VmRSS:\s*(.*)`).FindSubmatch(status)[1])},
		row{name: "`computer_info` through `call`", ours: commands},
	)
}
