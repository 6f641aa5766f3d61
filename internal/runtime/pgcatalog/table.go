package pgcatalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// addRow takes the values of the columns that are marked with *, in order.
type addRow func(values ...column.Value)

// table is one of pg_catalog or information_schema. Most of its columns have the same value in every row.
type table struct {
	space         *namespace
	name          string
	oid           int64 // PostgreSQL's, or 0 where it has no fixed one
	schema        column.Schema
	kinds         []string            // by column: a key of columnKinds
	usual         []column.Value      // by column: the value in every row, unless it is given
	given         []int               // the columns whose values fill supplies
	systemColumns int                 // how many at the end of schema are not listed or part of *
	fill          func(*View, addRow) // nil if the table is always empty
}

// The kinds of column that have rules of their own.
const (
	nameKind   = "name"   // is matched in any letter case
	vectorKind = "vector" // is indexed from 0 and shown with spaces
	procKind   = "proc"   // is the name of a function, or "-", and acts as its oid beside a number
)

// columnKinds has the value of a column whose definition gives none.
var columnKinds = map[string]column.Value{
	"oid": oid(0), "int": integer(0), "bool": boolean(false), "real": {Type: column.Float},
	"count": column.NullOf(column.Long), procKind: text("-"),
	"text": noText, nameKind: noText, "time": column.NullOf(column.Timestamp),
	"oids": column.NullOf(column.ArrayOf(column.Long)), "ints": column.NullOf(column.ArrayOf(column.Int)),
	"texts": column.NullOf(column.ArrayOf(column.String)), vectorKind: column.ArrayValue(column.Int),
}

// newTable reads columns of the form [*]name[:kind][=value]. The kind is text unless it is given.
func newTable(space *namespace, name string, id int64, columns string, fill func(*View, addRow)) *table {
	t := &table{space: space, name: name, oid: id, fill: fill}
	if isView := id == 0; !isView {
		columns += " tableoid:oid=" + strconv.FormatInt(id, 10)
		t.systemColumns = 1
	}
	for i, definition := range strings.Fields(columns) {
		definition, isGiven := strings.CutPrefix(definition, "*")
		definition, written, hasValue := strings.Cut(definition, "=")
		name, kind, _ := strings.Cut(definition, ":")
		value := columnKinds[cmp.Or(kind, "text")]
		if written == "null" {
			value.Null = true
		} else if hasValue {
			var err error
			value, err = column.Parse(value.Type, written)
			if err != nil {
				panic(err)
			}
		}
		if isGiven {
			t.given = append(t.given, i)
		}
		t.schema = append(t.schema, column.Field{Name: name, Type: value.Type})
		t.kinds = append(t.kinds, kind)
		t.usual = append(t.usual, value)
	}
	return t
}

func (t *table) rows(v *View) (batches []*column.Batch) {
	if t.fill == nil {
		return nil
	}
	count := 0
	t.fill(v, func(values ...column.Value) {
		if count%column.BatchRows == 0 {
			batches = append(batches, column.NewBatch(t.schema))
		}
		for i, place := range t.given {
			batches[len(batches)-1].Cols[place].Append(values[i])
		}
		count++
	})
	// The batches share the columns that are the same in every row.
	for place, value := range t.usual {
		if slices.Contains(t.given, place) {
			continue
		}
		same := column.Vector{Type: value.Type}
		same.Repeat(value, min(count, column.BatchRows))
		for i, b := range batches {
			b.Cols[place] = same.Slice(0, min(count-i*column.BatchRows, column.BatchRows))
		}
	}
	return batches
}

var tables struct {
	once sync.Once
	list []*table
}

func allTables() []*table {
	tables.once.Do(func() {
		tables.list = slices.Concat(relationTables(), serverTables(), statisticsTables(), emptyTables(), informationTables())
	})
	return tables.list
}

func findTable(name string) *table {
	space, name, qualified := strings.Cut(name, ".")
	if !qualified {
		space, name = pgCatalog.name, space
	}
	return first(allTables(), func(t *table) bool { return t.name == name && t.space.name == space })
}
