package sql

import (
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// durationUnits has the microseconds in each unit that may follow a number. An interval's
// text takes more, such as d and y, which here would be taken from users' names.
var durationUnits = func() map[string]int64 {
	const names = `us µs microsec microsecond microseconds ms millis millisec millisecond milliseconds
		s sec secs second seconds m min mins minute minutes h hr hrs hour hours
		day days week weeks month months year years`
	units := map[string]int64{}
	for name := range strings.FieldsSeq(names) {
		unit, _ := calendar.DurationUnit(name)
		units[name] = unit.Length()
	}
	return units
}()

// atDuration reports whether a number and a unit come next.
func (p *parser) atDuration() bool {
	n := 0
	if p.atAny("-", "+") {
		n++
	}
	unit := p.peek(n + 1)
	return p.peek(n).kind == numberToken && unit.kind == wordToken && durationUnits[Fold(p.textOf(unit))] != 0
}

// neverBareAliases are the units that PostgreSQL takes as an alias only after as.
var neverBareAliases = wordSet("year month day hour minute second")

// unitIsAlias reports whether the unit of the duration that comes next ends an item
// of a SQL select list, and so names it, as in: select total / 1000 ms.
func (p *parser) unitIsAlias() bool {
	unit := p.index + 1
	if p.atAny("-", "+") {
		unit++
	}
	return !p.streaming && unit+1 == p.itemEnd && !neverBareAliases[Fold(p.textOf(p.tokens[unit]))]
}

// duration parses one or more numbers with units, or a bare number of milliseconds.
func (p *parser) duration() *Literal {
	pos := p.pos()
	negative := p.sign()
	if p.atString() {
		panic(p.expected("a duration").WithHint("a duration has no quotes, as in 500 ms or 1 min 30 sec"))
	}
	if p.kind() != numberToken {
		panic(p.expected("a duration").WithHint("a duration is written like 500 ms or 1 min 30 sec"))
	}
	var total int64
	if !p.atDuration() {
		total = addDuration(0, p.wholeNumber(), durationUnits["ms"])
	} else {
		for p.kind() == numberToken && p.atDuration() {
			amount := p.number()
			total = addDuration(total, amount, durationUnits[Fold(p.textOf(p.advance()))])
		}
	}
	literal := p.newLiteral(pos, DurationLiteral, p.src.Text[pos.Offset:p.tokens[p.index-1].end])
	literal.Int = total
	if negative {
		literal.Int = -total
	}
	return literal
}

// longestDuration leaves room to add a duration to any time.
const longestDuration = math.MaxInt64 / 2

func addDuration(total int64, amount *Literal, unit int64) int64 {
	if float64(total)+(float64(amount.Int)+amount.Float)*float64(unit) > longestDuration {
		panic(Errorf(amount.Pos, NumericValueOutOfRange, "the duration is out of range"))
	}
	return total + amount.Int*unit + int64(math.Round(amount.Float*float64(unit)))
}

// lengthOfTime parses a duration that is not negative.
func (p *parser) lengthOfTime() *Literal {
	d := p.duration()
	if d.Int < 0 {
		panic(Errorf(d.Pos, InvalidParameterValue, "this duration cannot be negative"))
	}
	return d
}
