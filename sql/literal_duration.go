package sql

import (
	"math"
	"strings"
	"time"
)

// durationUnits has the microseconds in each unit. Months and years are Siddhi's.
var durationUnits = func() map[string]int64 {
	const day = 24 * time.Hour
	units := map[string]int64{}
	for names, length := range map[string]time.Duration{
		"us µs microsec microsecond microseconds":     time.Microsecond,
		"ms millis millisec millisecond milliseconds": time.Millisecond,
		"s sec secs second seconds":                   time.Second,
		"m min mins minute minutes":                   time.Minute,
		"h hr hrs hour hours":                         time.Hour,
		"day days":                                    day,
		"week weeks":                                  7 * day,
		"month months":                                30 * day,
		"year years":                                  365 * day,
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = length.Microseconds()
		}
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
