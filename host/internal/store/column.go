package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

// Column is a Go value that can be both a query's argument and a destination of Scan.
type Column interface {
	driver.Valuer
	sql.Scanner
}

// JSON keeps the value that p points to as JSON text.
func JSON(p any) Column { return jsonColumn{p} }

type jsonColumn struct{ p any }

func (c jsonColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.p)
	return string(text), err
}

func (c jsonColumn) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.p)
}

// Time keeps the time that p points to as Unix milliseconds, and the zero time as NULL.
func Time(p *time.Time) Column { return timeColumn{p} }

type timeColumn struct{ p *time.Time }

func (c timeColumn) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: c.p.UnixMilli(), Valid: !c.p.IsZero()}.Value()
}

func (c timeColumn) Scan(src any) error {
	var ms sql.NullInt64
	if err := ms.Scan(src); err != nil || !ms.Valid {
		return err
	}
	*c.p = time.UnixMilli(ms.Int64).UTC()
	return nil
}
