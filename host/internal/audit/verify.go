package audit

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// mostProblems is how many problems a verification lists.
const mostProblems = 20

// Verify walks the whole chain, and names rows that were edited or are missing. If kept is not empty, it is the head
// of an earlier verification, and the chain must still pass through it.
func (l *Log) Verify(ctx context.Context, kept []byte) (apitype.Verification, error) {
	v := apitype.Verification{Problems: []string{}}
	problem := func(format string, args ...any) {
		if len(v.Problems) < mostProblems {
			v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
		}
	}
	missing := func(from, to int64) {
		if from == to {
			problem("row %d is missing", from)
		} else {
			problem("rows %d to %d are missing", from, to)
		}
	}
	l.mu.Lock()
	lastID, lastHash := l.lastID, l.lastHash
	l.mu.Unlock()

	// One transaction, so that pruning cannot move the chain's beginning meanwhile.
	tx, err := l.store.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return v, err
	}
	defer func() { _ = tx.Rollback() }()
	var previous row
	if err := tx.QueryRowContext(ctx, `SELECT base_id, base_hash FROM retention`).Scan(&previous.id, &previous.hash); err != nil {
		return v, err
	}
	found := len(kept) == 0 || bytes.Equal(kept, previous.hash)
	rows, err := tx.QueryContext(ctx, `SELECT `+columns+` FROM activity ORDER BY id`)
	if err != nil {
		return v, err
	}
	defer rows.Close()
	for ; rows.Next(); v.Rows++ {
		r, err := scan(rows)
		switch {
		case r.id > previous.id+1:
			missing(previous.id+1, r.id-1)
		case err != nil, !bytes.Equal(r.hash, r.chain(previous.hash)), !r.sealed(), r.id == lastID && !bytes.Equal(r.hash, lastHash):
			problem("row %d was changed", r.id)
		}
		previous, found = r, found || bytes.Equal(kept, r.hash)
	}
	if previous.id < lastID {
		missing(previous.id+1, lastID)
	}
	if !found {
		problem("no row has the hash that you kept, so the log was rewritten or that row is past the retention")
	}
	v.Intact, v.Head = len(v.Problems) == 0, hex.EncodeToString(previous.hash)
	return v, rows.Err()
}
