package scalar

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/sql"
)

func randomDecimalType(random *rand.Rand) column.Type {
	precision := 1 + random.IntN([]int{9, decimal.WordDigits, decimal.MaxDigits}[random.IntN(3)])
	return column.DecimalOf(precision, random.IntN(precision+1))
}

// randomDecimal favours the digits that make ties, carries and zeros.
func randomDecimal(random *rand.Rand, t column.Type) string {
	alphabet := []string{"0123456789", "9", "05", "0"}[max(random.IntN(7)-3, 0)]
	digits := make([]byte, 1+random.IntN(t.Precision()))
	for i := range digits {
		digits[i] = alphabet[random.IntN(len(alphabet))]
	}
	return fmt.Sprintf("%s%se-%d", []string{"", "-"}[random.IntN(2)], digits, t.Scale())
}

func truncated(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }

// exactModels gives each operation on rationals. Nil is a division by zero.
var exactModels = map[string]func(x, y *big.Rat) *big.Rat{
	"+": func(x, y *big.Rat) *big.Rat { return new(big.Rat).Add(x, y) },
	"-": func(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) },
	"*": func(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) },
	"/": func(x, y *big.Rat) *big.Rat {
		if y.Sign() == 0 {
			return nil
		}
		return new(big.Rat).Quo(x, y)
	},
	"%": func(x, y *big.Rat) *big.Rat {
		if y.Sign() == 0 {
			return nil
		}
		multiple := truncated(new(big.Rat).Quo(x, y))
		return multiple.Sub(x, multiple.Mul(multiple, y))
	},
	castName: func(x, _ *big.Rat) *big.Rat { return x },
	"trunc":  func(x, _ *big.Rat) *big.Rat { return truncated(x) },
	"floor":  func(x, _ *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) },
}

// modelText rounds a rational to a type, as big.Rat does with ties away from zero. It is empty for an error.
func modelText(x *big.Rat, t column.Type) string {
	if x == nil {
		return ""
	}
	text := x.FloatString(t.Scale())
	digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
	if len(digits) > t.Precision() {
		return ""
	}
	if digits == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func TestDecimalsAgreeWithRationals(t *testing.T) {
	const rows = 24
	random := rand.New(rand.NewPCG(21, 21))
	binder := &Binder{Dialect: SQL}
	for range 300 {
		batch := column.NewBatch(column.Schema{{Type: randomDecimalType(random)}, {Type: randomDecimalType(random)}})
		var exact [2][rows]*big.Rat
		for col := range exact {
			for row := range rows {
				text := randomDecimal(random, batch.Cols[col].Type)
				value, err := column.Parse(batch.Cols[col].Type, text)
				if err != nil {
					t.Fatal(err)
				}
				batch.Cols[col].Append(value)
				exact[col][row], _ = new(big.Rat).SetString(text)
			}
		}
		x, y := Column(0, batch.Cols[0].Type), Column(1, batch.Cols[1].Type)
		check := func(e *Expr, err error, want func(x, y *big.Rat) string) {
			if err != nil {
				t.Fatal(err)
			}
			program, _ := Compile(e)
			results := program.Eval(batch, &Env{})
			for row := range rows {
				got := strings.TrimPrefix(results.Value(row).String(), "NULL")
				if want := want(exact[0][row], exact[1][row]); got != want {
					t.Fatalf("%s of %s %s and %s %s is %q, not %q", e, x.Type, batch.Cols[0].Value(row), y.Type, batch.Cols[1].Value(row), got, want)
				}
			}
		}
		for name, model := range exactModels {
			e, err := applyToDecimals(binder, name, x, y)
			check(e, err, func(x, y *big.Rat) string { return modelText(model(x, y), e.Type) })
		}
		for op, meets := range comparisons {
			e, err := binder.Apply(sql.Pos{}, string(op), x, y)
			check(e, err, func(x, y *big.Rat) string { return column.BoolValue(meets[x.Cmp(y)+1]).String() })
		}
		e, err := binder.cast(sql.Pos{}, x, column.Double)
		check(e, err, func(x, _ *big.Rat) string {
			nearest, _ := x.Float64()
			return column.DoubleValue(nearest).String()
		})
	}
}

func applyToDecimals(b *Binder, name string, x, y *Expr) (*Expr, error) {
	switch {
	case name == castName:
		return b.cast(sql.Pos{}, x, y.Type)
	case isOperator(name):
		return b.Apply(sql.Pos{}, name, x, y)
	}
	return b.Apply(sql.Pos{}, name, x)
}
