package format1

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/section"
)

// sectionReader reads a cross-section.
type sectionReader struct {
	*reader
	spec      section.Definition
	evaluated []int // the columns of an evaluated row, as the release ordered them
	arrivals  int64 // the highest place of a key or a group so far
}

func readSection(r *reader, spec section.Definition) {
	s := sectionReader{reader: r, spec: spec}
	s.orderEvaluatedColumns()
	s.readPartitions()
	r.repeat(func() { r.table("touched partitions").push(0, r.partition()) })
	s.readGroups()
	r.eachKey(r.table("keys"), s.readKey)
	r.idle(r.table("keys"), r.table("keys/idle"))
	r.table("arrivals").set(0, "value", s.arrivals)
}

// orderEvaluatedColumns finds the release's columns among those of a held row. They were the arguments of the
// selection's calls, the input, the group keys, the keys, the arguments of the where's calls, and then any others.
func (s *sectionReader) orderEvaluatedColumns() {
	s.evaluated = column.Sequence(len(s.table("held rows").Columns))
	orderArguments(s.evaluated, s.spec.Calls)
	beforeWhere := len(aggregate.Arguments(s.spec.Calls)) + len(s.spec.Input) + len(s.spec.GroupBy) + len(s.spec.Keys)
	orderArguments(s.evaluated[beforeWhere:], s.spec.WhereCalls)
}

// orderArguments puts the first columns, which are the arguments of some calls, in the release's order of those.
func orderArguments(columns []int, calls []*aggregate.Call) {
	byCall := make([][]int, len(calls))
	rest := columns
	for i, call := range calls {
		byCall[i] = rest[:len(call.Args)]
		rest = rest[len(call.Args):]
	}
	var ordered []int
	for _, i := range callsInReleaseOrder(calls) {
		ordered = append(ordered, byCall[i]...)
	}
	copy(columns, ordered)
}

func (s *sectionReader) readPartitions() {
	progress := s.table("progress")
	where := s.aggregates("where", s.spec.WhereCalls, true)
	s.eachPartition(func(part int32) {
		progress.setBool(part, "started", s.Bool())
		s.ints(progress, part, "time", "round", "pending keys", "pending since", "origin", "due", "held time", "held keys")
		s.repeat(func() { s.table("held").push(part, s.readHeldRow()) })
		where.read(part)
	})
}

func (s *sectionReader) readHeldRow() (place int32) {
	if !s.Bool() {
		return column.NoRow
	}
	rows := s.table("held rows").Rows()
	rows.Meta = append(rows.Meta, column.Meta{Stamp: s.Word(), ID: s.Int()})
	for _, col := range s.evaluated {
		rows.Cols[col].Append(s.Value(rows.Cols[col].Type))
	}
	return int32(len(rows.Meta) - 1)
}

// readGroups numbers the groups as they come, since the release did not store their places.
func (s *sectionReader) readGroups() {
	status := s.table("groups/status")
	aggregates := s.aggregates("groups", s.spec.Calls, true)
	s.eachKey(s.table("groups"), func(group int32) {
		s.arrivals++
		status.set(group, "place", s.arrivals)
		status.setBool(group, "updated", s.Bool())
		aggregates.read(group)
	})
}

func (s *sectionReader) readKey(key int32) {
	status := s.table("keys/status")
	status.set(key, "group", int64(s.key(s.table("groups"))))
	status.set(key, "round", s.Int())
	status.setBool(key, "included", s.Bool())
	place := s.Int()
	status.set(key, "place", place)
	s.arrivals = max(s.arrivals, place)

	for _, col := range s.evaluated {
		if id := "keys/latest/" + s.table("held rows").Columns[col].Name; s.has(id) {
			s.cell(s.table(id), key, "value")
		}
	}
	if s.spec.Named {
		s.table("keys/table row").set(key, "value", int64(s.row(s.table("table rows"))))
	}
}
