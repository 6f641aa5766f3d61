package scalar

import (
	"testing"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

var dialects = map[Dialect]string{Streaming: "streaming", SQL: "SQL"}

func TestLibraryLoads(t *testing.T) {
	b := Binder{}
	e, err := b.Apply(sql.Pos{}, "*", Column(0, column.Int), Constant(column.DoubleValue(2)))
	if err != nil {
		t.Fatal(err)
	}
	p, err := Compile(e)
	if err != nil {
		t.Fatal(err)
	}
	in := column.NewBatch(column.Schema{{Name: "a", Type: column.Int}})
	in.AppendRow(column.IntValue(4))
	if v := p.Eval(in, &Env{}).Value(0); v.Float() != 8 {
		t.Fatal(v)
	}
}
