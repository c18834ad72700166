package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// FillActivity writes rows straight into the audit log, since making that many calls would take minutes.
// Row N reads the file "file-N.txt", and every thousandth has failed. They are not part of the log's chain.
func (m *Computer) FillActivity(t testing.TB, rows int) {
	t.Helper()
	m.Catalog.Must(t, "daemon", "stop") // It knows the log's last id.
	m.Catalog.SQL(t, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO activity (at, computer_id, actor, connection_id, task_id, tool, detail, acting, outcome, microseconds, effects, hash, seal)
		SELECT strftime('%%s') * 1000, '%s', 'reader', '', '', 'files_read', '{"path":"file-' || i || '.txt"}', 0,
			iif(i %% 1000, 'ok', 'not_found'), 1500, '', x'', x'' FROM n`, rows, m.ComputerID))
}

// SQL runs statements on the catalog's database, behind the daemon's back.
func (c *Catalog) SQL(t testing.TB, statements string) {
	t.Helper()
	const program = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=30).executescript(sys.argv[2])"
	must(t, Finish(exec.Command("python3", "-c", program, filepath.Join(c.Home, "catalog.db"), statements)).Err())
}
