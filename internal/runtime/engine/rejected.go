package engine

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

var rejectedSchema = column.Schema{
	{Name: "at", Type: column.Timestamp}, {Name: "query", Type: column.String}, {Name: "stream", Type: column.String},
	{Name: "reason", Type: column.String}, {Name: "detail", Type: column.String}, {Name: "data", Type: column.Object},
}

var rejectedRetention = stream.Retention{Rows: 100_000, Bytes: 16 << 20}

// live is what lies outside the engine's own graph.
type live struct{ *Engine }

// Rejected lists a row in freshet.rejected and, if it failed, in the fault stream of its stream.
func (l live) Rejected(node *operators.Node, r operators.Rejection, divert dataflow.Divert) {
	from, schema := node.Detail, node.Schema
	if r.Port < len(node.Inputs) {
		from, schema = node.Inputs[r.Port].Stream, node.Inputs[r.Port].From.Schema
	}
	if r.Schema != nil {
		schema = r.Schema
	}
	rejection := Rejection{queryOf(node), from, r.Reason, r.Detail}
	l.tally(&rejection, 1+r.Others)
	if !l.unlisted {
		l.json = column.AppendJSONRow(l.json[:0], schema, r.Row)
		l.appendRejected(divert(catalog.Rejected, rejectedSchema), rejection)
	}
	if r.Reason != operators.Failed {
		return
	}
	if faults := l.catalog.Relation("!" + from); faults != nil {
		appendFault(divert(faults.Name, faults.Schema), faults.Schema, schema, r)
	}
}

func (l live) ListsRejected() bool { return !l.unlisted }

func (e *Engine) tally(r *Rejection, rows int64) {
	if e.options.TalliesRejected {
		e.tallies.add(r, rows)
	}
}

type tallies []Tally

func (all *tallies) add(r *Rejection, rows int64) {
	for i := range *all {
		if t := &(*all)[i]; t.Stream == r.Stream && t.Query == r.Query && t.Reason == r.Reason {
			t.Rows += rows
			return
		}
	}
	*all = append(*all, Tally{*r, rows})
}

// ignoresRejected reports whether freshet.rejected is neither kept, observed nor read.
// Making its rows can cost more than all else in a join.
func (e *Engine) ignoresRejected() bool {
	return e.options.Retains != nil && !e.options.Retains(catalog.Rejected) &&
		len(e.observers[catalog.Rejected]) == 0 && !e.catalog.IsRead(e.catalog.Relation(catalog.Rejected))
}

// appendRejected adds a row whose data is in e.json.
func (e *Engine) appendRejected(b *column.Batch, r Rejection) {
	b.AppendRow(column.TimestampValue(e.Now()), column.StringOrNull(r.Query), column.StringOrNull(r.Stream), column.StringValue(string(r.Reason)),
		column.StringOrNull(r.Detail), column.Value{Type: column.Object, Text: string(e.json)})
}

// appendFault adds a failed row by the names of its columns, since the query may have changed them by then.
func appendFault(b *column.Batch, faults, failed column.Schema, r operators.Rejection) {
	last := len(faults) - 1
	for i, f := range faults[:last] {
		if col := failed.Index(f.Name); col >= 0 && failed[col].Type == f.Type {
			b.Cols[i].Append(r.Row(col))
		} else {
			b.Cols[i].AppendNull()
		}
	}
	b.Cols[last].AppendText(r.Detail)
}

func (e *Engine) rejectUnreadable(list []Unreadable) {
	if len(list) == 0 {
		return
	}
	rows := column.NewBatch(rejectedSchema)
	for _, u := range list {
		e.json = column.AppendJSONString(e.json[:0], u.Text)
		rejection := Rejection{Stream: u.Stream, Reason: operators.Unreadable, Detail: strings.ToValidUTF8(u.Detail, "\uFFFD")}
		e.tally(&rejection, 1)
		e.appendRejected(rows, rejection)
	}
	e.graph.Inject(e.catalog.Relation(catalog.Rejected).Node, rows)
}

// Diverted feeds a stream, and first defines it if it is new.
func (l live) Diverted(name string, schema column.Schema, rows *column.Batch) error {
	if l.catalog.Relation(name) == nil {
		implied := []*catalog.Definition{bind.ImpliedStream(name, schema)}
		if err := l.install(implied); err != nil {
			return err
		}
		l.introduce(implied, Entry{})
	}
	target := l.catalog.Relation(name)
	if !target.IsStream() || !slices.Equal(target.Schema.Types(), schema.Types()) {
		return sql.Errorf(sql.Pos{}, sql.DatatypeMismatch, "%d rows with the columns %s do not fit %s %s",
			rows.Len(), schema, target.Kind, target.Name)
	}
	l.observePartition(target.Name, rows)
	l.graph.Inject(target.Entrance(), rows)
	return nil
}

// Warned tells the client whose entry it is, and the log.
func (l live) Warned(node *operators.Node, message string) {
	if len(l.notices) < maxNotices {
		l.notices = append(l.notices, warningOf(node, message))
		l.log(Message{Query: queryOf(node), Text: message, Warning: true})
	}
}

func warningOf(node *operators.Node, message string) *sql.Error {
	if node.Query == nil {
		return sql.Errorf(sql.Pos{}, sql.Warning, "%s", message)
	}
	return sql.Errorf(sql.Pos{}, sql.Warning, "%s: %s", node.Query.Name, message)
}

func (l live) Logged(node *operators.Node, message string) {
	l.log(Message{Query: queryOf(node), Text: message})
}

func (l live) Panicked(node *operators.Node, err error) { l.noteFault(node, err) }
