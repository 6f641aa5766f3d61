//go:build unix

package pgwire_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/freshet-sql/freshet/internal/testkit/postgres"
	"github.com/freshet-sql/freshet/pgwire"
)

var (
	differentialSeed   = flag.Uint64("differential.seed", 1, "of the random statements")
	differentialRounds = flag.Int("differential.rounds", 4, "how many sets of random tables to try statements on")
)

// TestSameAnswersAsPostgres sends the same random statements to Freshet and to PostgreSQL. It allows only for
// differences that docs/sql.md lists, each in one place: [typeOf], [sameCell] and [answer.difference].
// The forms that it draws from keep clear of the others.
func TestSameAnswersAsPostgres(t *testing.T) {
	const expressions, queries, writes = 400, 120, 30
	both := &peers{t: t, ours: serve(t, pgwire.Config{}).connect(), theirs: connectTo(t, postgres.Start(t, "jit=off").URL())}
	for round := range uint64(*differentialRounds) {
		g := &generator{rng: rand.New(rand.NewPCG(*differentialSeed, round))}
		for _, name := range tableNames {
			create := g.table(name)
			both.ours.exec(create)
			both.theirs.exec(create)
		}
		for range expressions {
			both.compare(g.expressionQuery())
		}
		for range queries {
			both.compare(g.query())
		}
		for range writes {
			both.compare(g.write())
			both.compare("select * from a order by id")
		}
	}
	if both.answered < both.asked*2/3 {
		t.Errorf("only %d of %d statements gave rows, so too little was compared", both.answered, both.asked)
	}
}

type peers struct {
	t               *testing.T
	ours, theirs    *client
	asked, answered int
	differences     int
}

func (p *peers) compare(text string) {
	const mostShown = 25
	got, want := p.ours.answerTo(text), p.theirs.answerTo(text)
	p.asked++
	if len(want.rows) > 0 {
		p.answered++
	}
	if difference := got.difference(want); difference != "" {
		p.t.Errorf("%s\n%s", text, difference)
		p.differences++
	}
	if p.differences == mostShown {
		p.t.FailNow()
	}
}

// answer is all that a client sees of a statement.
type answer struct {
	err     *pgconn.PgError
	tag     string
	columns []pgconn.FieldDescription
	rows    [][]string
}

func (c *client) answerTo(text string) answer {
	reader := c.PgConn().ExecParams(c.ctx, text, nil, nil, nil, nil)
	a := answer{columns: slices.Clone(reader.FieldDescriptions())}
	result := reader.Read()
	a.tag = result.CommandTag.String()
	if !errors.As(result.Err, &a.err) {
		must(c.t, result.Err)
	}
	for _, cells := range result.Rows {
		row := slices.Repeat([]string{"NULL"}, len(cells))
		for i, cell := range cells {
			if cell != nil {
				row[i] = string(cell)
			}
		}
		a.rows = append(a.rows, row)
	}
	return a
}

// difference describes the first way in which an answer is not PostgreSQL's, or is empty.
func (a answer) difference(want answer) string {
	switch {
	case want.err != nil && strings.HasPrefix(want.err.Code, "42"):
		return "the generator has made a wrong statement: " + want.err.Message
	case a.err != nil && want.err != nil && a.err.Code[:2] == want.err.Code[:2]:
		return "" // of several rows or operands that fail, either may be the one reported
	case want.err != nil && strings.HasPrefix(want.err.Message, "cannot delete"):
		return "" // a JSON scalar has no member to take away, and here stays as it is
	case a.err != nil || want.err != nil:
		return fmt.Sprintf("got the error %v, want %v", a.err, want.err)
	case a.tag != want.tag || len(a.columns) != len(want.columns):
		return fmt.Sprintf("got %s with %d columns, want %s with %d", a.tag, len(a.columns), want.tag, len(want.columns))
	}
	for i, wanted := range want.columns {
		got := a.columns[i]
		if got.Name != wanted.Name || typeOf(got, wanted) != typeOf(wanted, wanted) {
			return fmt.Sprintf("got the column %s of type %d, want %s of type %d", got.Name, got.DataTypeOID, wanted.Name, wanted.DataTypeOID)
		}
	}
	for i, wanted := range want.rows {
		for col, cell := range wanted {
			if !sameCell(a.rows[i][col], cell, want.columns[col].DataTypeOID) {
				return fmt.Sprintf("got the row %q, want %q", a.rows[i], wanted)
			}
		}
	}
	return ""
}

// typeOf takes the types that Freshet has in place of the wanted one for that type.
func typeOf(field, wanted pgconn.FieldDescription) uint32 {
	standIns := map[uint32][]uint32{
		pgtype.NumericOID:   {pgtype.Float8OID, pgtype.Int8OID},
		pgtype.TimestampOID: {pgtype.TimestamptzOID},
		pgtype.JSONBOID:     {pgtype.JSONOID},
	}
	if slices.Contains(standIns[wanted.DataTypeOID], field.DataTypeOID) {
		return wanted.DataTypeOID
	}
	return field.DataTypeOID
}

func sameCell(got, want string, wantedType uint32) bool {
	switch wantedType {
	case pgtype.NumericOID, pgtype.Float8OID:
		x, xErr := strconv.ParseFloat(got, 64)
		y, yErr := strconv.ParseFloat(want, 64)
		return got == want || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-12*max(1, math.Abs(y))
	case pgtype.TimestampOID:
		return strings.TrimSuffix(got, "+00") == want
	case pgtype.JSONBOID:
		return strings.ReplaceAll(got, " ", "") == strings.ReplaceAll(want, " ", "")
	}
	return got == want
}
