// Package replay runs other queries over the input that a server has logged.
//
// The queries get the rows, changes to tables, flushes and moves of the clock that the
// server got, in the same order and batches. They do not get its definitions and drops.
package replay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// Player gives a host with the manual clock those parts of a log that concern it.
type Player struct {
	host   *host.Host
	notify func(*sql.Error)
	warned map[string]bool
	rows   int64
}

// NewPlayer returns a player that tells notify of each warning once.
func NewPlayer(host *host.Host, notify func(*sql.Error)) *Player {
	return &Player{host: host, notify: notify, warned: map[string]bool{}}
}

// Rows returns how many rows the host has taken.
func (p *Player) Rows() int64 { return p.rows }

// Play takes the next record of the log.
func (p *Player) Play(_ uint64, record []byte) error {
	logged, err := host.DecodeRecord(record)
	if err != nil {
		return err
	}
	entry := engine.Entry{Clock: logged.Clock, Inputs: logged.Inputs, Resumes: logged.Resumes}
	if mark := logged.Position; mark == nil || p.host.Position(mark.Owner, mark.Name) == "" {
		entry.Rows = known(logged.Rows, p.host.Catalog())
		if isInput(logged.Statement) {
			entry.Statement = logged.Statement
			entry.Params = logged.Params
		}
	}
	result, err := p.host.Submit(entry)
	if entry.Rows != nil {
		p.rows += result.Count
	}
	// The server logs an entry before it knows that it fails, so a failure here need not be a new one.
	if e, ok := errors.AsType[*sql.Error](err); err != nil && (!ok || e.Code != sql.UndefinedTable) {
		result.Notices = append(result.Notices,
			&sql.Error{Code: sql.Warning, Message: fmt.Sprintf("a logged statement was refused: %v", err)})
	}
	for _, notice := range result.Notices {
		if !p.warned[notice.Message] && len(p.warned) < maxWarnings {
			p.warned[notice.Message] = true
			p.notify(notice)
		}
	}
	return nil
}

// maxWarnings is how many different warnings one replay shows.
const maxWarnings = 100

// isInput reports whether a logged statement brings data or time, and not a definition.
func isInput(statement sql.Statement) bool {
	switch s := statement.(type) {
	case *sql.Insert, *sql.Update, *sql.Delete, *sql.Merge, *sql.Truncate, *sql.Flush, *sql.AdvanceClock:
		return true
	case *sql.StreamQuery:
		return bind.RunsOnce(s)
	}
	return false
}

// known takes the rows for targets that a catalog lacks out of rows.
func known(rows *engine.Rows, c *catalog.Catalog) *engine.Rows {
	if rows == nil {
		return nil
	}
	var parts []engine.Part
	places := make([]int, len(rows.Parts)) // of each part among those kept, or -1
	var order []uint8
	for i, part := range rows.Parts {
		places[i] = -1
		if target := c.Relation(part.Target); target != nil {
			addLaterColumns(part.Batch, target.Schema)
			places[i] = len(parts)
			parts = append(parts, part)
		}
		if rows.Order == nil && len(rows.Stamps) > 0 {
			order = append(order, slices.Repeat([]uint8{uint8(i)}, part.Batch.Len())...)
		}
	}
	if len(parts) == len(rows.Parts) {
		return rows
	}
	kept := &engine.Rows{Parts: parts, Continues: rows.Continues, Lenient: true, Present: rows.Present}
	for row, part := range append(order, rows.Order...) {
		if places[part] < 0 {
			continue
		}
		kept.Order = append(kept.Order, uint8(places[part]))
		if rows.Stamps != nil {
			kept.Stamps = append(kept.Stamps, rows.Stamps[row])
		}
	}
	return kept
}

// addLaterColumns gives rows nulls in the columns that their target has gained since they were logged.
func addLaterColumns(rows *column.Batch, schema column.Schema) {
	count := rows.Len()
	for _, f := range schema[min(len(rows.Cols), len(schema)):] {
		nulls := column.Vector{Type: f.Type}
		nulls.Repeat(column.NullOf(f.Type), count)
		rows.Cols = append(rows.Cols, nulls)
	}
}
