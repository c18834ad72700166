package audit

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"strconv"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

const columns = `id, at, computer_id, actor, connection_id, task_id, tool, detail, acting, outcome, microseconds, effects, hash, seal`

// row is one row exactly as it is stored, which is what its hashes cover.
type row struct {
	id, at                                                int64
	computerID, actor, connectionID, taskID, tool, detail string
	acting                                                bool
	outcome                                               string
	microseconds                                          int64
	effects                                               string
	hash, seal                                            []byte
}

func scan(rows *sql.Rows) (r row, err error) {
	err = rows.Scan(&r.id, &r.at, &r.computerID, &r.actor, &r.connectionID, &r.taskID, &r.tool, &r.detail, &r.acting,
		&r.outcome, &r.microseconds, &r.effects, &r.hash, &r.seal)
	return r, err
}

// digest hashes fields with their lengths, so that no text can move from one to the next.
func digest(fields ...string) []byte {
	text := make([]byte, 0, 512)
	for _, field := range fields {
		text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(text)
	return sum[:]
}

// chain is the hash that the row's intent has after the given one.
func (r row) chain(previous []byte) []byte {
	return digest(string(previous), strconv.FormatInt(r.id, 10), strconv.FormatInt(r.at, 10),
		r.computerID, r.actor, r.connectionID, r.taskID, r.tool, r.detail, strconv.FormatBool(r.acting))
}

// sum is the seal that fits the row's outcome.
func (r row) sum() []byte {
	return digest(string(r.hash), r.outcome, strconv.FormatInt(r.microseconds, 10), r.effects)
}

func (r row) sealed() bool { return bytes.Equal(r.seal, r.sum()) }

// activity shows even a row that was damaged; Verify is what reports it.
func (r row) activity() apitype.Activity {
	a := apitype.Activity{
		ID: r.id, At: time.UnixMilli(r.at).UTC(), ComputerID: r.computerID, Actor: r.actor, ConnectionID: r.connectionID, TaskID: r.taskID,
		Tool: r.tool, Detail: json.RawMessage(r.detail), Acting: r.acting, Outcome: r.outcome, Milliseconds: float64(r.microseconds) / 1000,
	}
	if !json.Valid(a.Detail) {
		a.Detail, _ = json.Marshal(map[string]string{"damaged": r.detail})
	}
	if r.effects != "" {
		_ = json.Unmarshal([]byte(r.effects), &a.Effects)
	}
	return a
}
