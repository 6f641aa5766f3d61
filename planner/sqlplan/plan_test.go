package sqlplan

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

func TestErrorsHaveCodePlaceAndHint(t *testing.T) {
	for _, c := range []struct {
		text string // with ^ before the place
		code sql.Code
		hint string
	}{
		{"select ^idd from a", sql.UndefinedColumn, `"id"`},
		{"select ^a.idd from a", sql.UndefinedColumn, `"id"`},
		{`select 1 from a where s = ^"ACME"`, sql.UndefinedColumn, "single quotes"},
		{"select ^k from a, b", sql.AmbiguousColumn, "a.k or b.k"},
		{"select ^a.k from a x", sql.UndefinedTable, `"x"`},
		{"select 1 from a, ^a", sql.DuplicateAlias, "alias"},
		{"select k, 1 + ^v from a group by k", sql.GroupingError, ""},
		{"select 1 from a where ^sum(v) > 0", sql.GroupingError, "having"},
		{"select max(^sum(v)) from a", sql.GroupingError, ""},
		{"select 1 from a having ^rank() over () > 1", sql.WindowingError, "subquery"},
		{"select ^row_numbr() over () from a", sql.UndefinedFunction, "row_number"},
		{"select k from a order by ^2", sql.InvalidColumnReference, ""},
		{"select k as x, v as x from a order by ^x", sql.AmbiguousColumn, ""},
		{"select 1 from a limit ^k", sql.UndefinedColumn, ""},
		{"select 1, 2 union ^select 1", sql.SyntaxError, "first has 2"},
		{"select sum(v) over (rows ^v preceding) from a", sql.InvalidColumnReference, ""},
		{"insert into a (^idd) values (1)", sql.UndefinedColumn, `"id"`},
		{"insert into a (id) values (^true)", sql.DatatypeMismatch, "cast"},
		{"insert into a (id) values (1), (^'x')", sql.InvalidTextRepresentation, ""},
		{"update a set ^idd = 1", sql.UndefinedColumn, `"id"`},
	} {
		_, _, err := database{}.plan(strings.Replace(c.text, "^", "", 1), nil)
		if got := problem(err); got.Code != c.code || got.Pos.Offset != strings.Index(c.text, "^") || !strings.Contains(got.Hint, c.hint) {
			t.Errorf("%s: got %s %v (hint %q)", c.text, got.Code, err, got.Hint)
		}
	}
}

func TestParametersTakeTheirTypesFromTheirPlaces(t *testing.T) {
	const l, d, s = column.Long, column.Double, column.String
	for text, want := range map[string][]column.Type{
		"select $1 from a where k = $2 limit $3":                          {s, l, l},
		"select * from a where f in (select f from b where v > $1)":       {l},
		"select f from a union select $1":                                 {d},
		"select sum(v) over (order by f range $1 preceding) from a":       {d},
		"insert into a (f, id) values ($1, $2)":                           {d, l},
		"insert into a (f, id) select $1, $2":                             {d, l},
		"update a set f = $2 where id = $1":                               {l, d},
		"select * from generate_series($1, $2)":                           {column.Int, column.Int},
		"insert into a values ($1) on conflict (id) do update set f = $2": {l, d},
	} {
		params := &scalar.Params{}
		if _, _, err := (database{}).plan(text, params); err != nil || !slices.Equal(params.Types, want) {
			t.Errorf("%s: got %v, %v, want %v", text, params.Types, err, want)
		}
	}
}

func TestExplainShowsWhatIsReadAndWhere(t *testing.T) {
	for text, want := range map[string]string{
		"select x.s from (select * from a) x, b where x.k = b.k and b.v > 1 order by x.f desc limit 3": `
limit 3 by f desc
  hash join on k = k
    scan a (k, s, f)
    filter v > 1
      scan b (k, v)`,
		"with t as (select k, sum(v) as total, max(f) from a group by k) select total from t where k = 1": `
group by k: sum(v)
  filter k = 1
    scan a (k, v)`,
		"delete from a where id = 7 and k > 0": `
write a
  filter id = 7 and k > 0
    look up a by id`,
		"update a set k = 0 where v > 7": `
write a
  compute 0
    filter v > 7
      look up a by v`,
	} {
		plan, in := database{}.mustPlan(t, text)
		if got, err := plan.Explain(in); err != nil || got != want[1:]+"\n" {
			t.Errorf("%s: got %v\n%s", text, err, got)
		}
	}
}

func TestWrittenRowsAreWhatTheBinderMakesOfThem(t *testing.T) {
	insert := func(text string) (*column.Batch, error) {
		plan, in, err := database{}.plan(text, nil)
		if err != nil {
			return nil, err
		}
		rows, _, err := plan.Insert(t.Context(), in)
		return rows, err
	}
	for _, field := range testSchema {
		for _, literal := range []string{"null", "true", "-7", "9007199254740993", "2.5", "1e300", "'12'", "' 1.5 '", "'x'", "''"} {
			fast, fastErr := insert("insert into a (" + field.Name + ") values (" + literal + ")")
			bound, boundErr := insert("insert into a (" + field.Name + ") select " + literal)
			if problem(fastErr).Code != problem(boundErr).Code || fastErr == nil &&
				!slices.EqualFunc(fast.Cols, bound.Cols, func(a, b column.Vector) bool { return a.Value(0) == b.Value(0) }) {
				t.Errorf("%s into %s: values gave %v, %v and select %v, %v", literal, field.Type, fast, fastErr, bound, boundErr)
			}
		}
	}
}

func BenchmarkQueries(b *testing.B) {
	const rows = 1_000_000
	db := largeTables(rows)
	for _, c := range [][2]string{
		{"group", "select s, count(*), sum(v), avg(f) from a group by s"},
		{"group by two", "select s, k, count(*), max(v) from a group by s, k"},
		{"top", "select * from a order by v desc limit 10"},
		{"sort", "select * from a order by v offset 999990"},
		{"join", "select count(*), sum(b.k) from a join b on a.v = b.id"},
		{"exists", "select count(*) from a where exists (select 1 from b where b.v = a.v)"},
		{"window", "select max(m) from (select avg(v) over (partition by k order by id rows 99 preceding) m from a) t"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				plan, in := db.mustPlan(b, c[1])
				if _, err := drain(b.Context(), plan, in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
