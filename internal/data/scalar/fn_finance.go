package scalar

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// option is a European option. Rates and the volatility are yearly and continuous.
type option struct {
	side                                     float64 // 1 for a call, -1 for a put
	spot, strike, years, rate, sigma, payout float64
}

// terms returns the Black-Scholes-Merton d1 and d2, and the spot and strike discounted from expiry.
func (o option) terms() (d1, d2, spot, strike float64) {
	spot = o.spot * math.Exp(-o.payout*o.years)
	strike = o.strike * math.Exp(-o.rate*o.years)
	spread := o.sigma * math.Sqrt(o.years)
	d1 = spread / 2
	if spot != strike {
		d1 += math.Log(spot/strike) / spread
	}
	return d1, d1 - spread, spot, strike
}

func (o option) price() float64 {
	d1, d2, spot, strike := o.terms()
	return max(o.side*(spot*normalCDF(o.side*d1)-strike*normalCDF(o.side*d2)), 0)
}

func (o option) delta() float64 {
	d1, _, spot, _ := o.terms()
	return o.side * spot / o.spot * normalCDF(o.side*d1)
}

func (o option) vega() float64 {
	d1, _, spot, _ := o.terms()
	return spot * normalPDF(d1) * math.Sqrt(o.years)
}

func (o option) gamma() float64 { return o.vega() / (o.spot * o.spot * o.sigma * o.years) }

func (o option) theta() float64 {
	return o.payout*o.spot*o.delta() - (o.rate*o.rho()+o.vega()*o.sigma/2)/o.years
}

func (o option) rho() float64 {
	_, d2, _, strike := o.terms()
	return o.side * strike * o.years * normalCDF(o.side*d2)
}

// impliedVolatility takes the price in the place of the volatility.
func (o option) impliedVolatility() float64 {
	const mostVolatility = 20
	price := o.sigma
	return bisect(0, mostVolatility, func(sigma float64) float64 {
		o.sigma = sigma
		return o.price() - price
	})
}

// bisect finds where f is 0, or is NaN if f has one sign at both ends.
func bisect(low, high float64, f func(float64) float64) float64 {
	atLow := f(low)
	return given(sign(atLow)*sign(f(high)) <= 0, func() float64 {
		for range 60 {
			if middle := (low + high) / 2; sign(f(middle))*sign(atLow) > 0 {
				low = middle
			} else {
				high = middle
			}
		}
		return low
	})
}

func optionFunction(name, sixth, help, result string, f func(option) float64) *function {
	example := map[string]string{"volatility": "0.2", "price": "10.4506"}[sixth]
	params := append(of(column.String), slices.Repeat(of(column.Double), 6)...)
	o := general(column.Double, params, func(_ *site, args []column.Value) (column.Value, error) {
		side, err := optionSide(args[0])
		if err != nil {
			return null, err
		}
		o := option{side, args[1].Float(), args[2].Float(), args[3].Float(), args[4].Float(), args[5].Float(), args[6].Float()}
		value, err := checked(given(o.spot > 0 && o.strike > 0 && o.years >= 0 && o.sigma >= 0, func() float64 { return f(o) }))
		return column.DoubleValue(value), err
	})
	o.checks = append(o.checks, func(v column.Value) error {
		_, err := optionSide(v)
		return err
	})
	return def(name+"(kind, spot, strike, years, rate, "+sixth+" [, yield])",
		help, "round("+name+"('call', 100, 100, 1, 0.05, "+example+"), 4)", result, o).
		defaults(column.DoubleValue(0))
}

func optionSide(kind column.Value) (float64, error) {
	switch {
	case strings.EqualFold(kind.Text, "call"), strings.EqualFold(kind.Text, "c"):
		return 1, nil
	case strings.EqualFold(kind.Text, "put"), strings.EqualFold(kind.Text, "p"):
		return -1, nil
	}
	return 0, problem(sql.InvalidParameterValue, "the kind of an option is 'call' or 'put', not %.80q", kind.Text)
}

func presentValue(rate float64, flows []float64) (value float64) {
	for _, flow := range slices.Backward(flows) {
		value = value/(1+rate) + flow
	}
	return value
}

func ofFlows(flows vector, f func([]float64) float64) (float64, error) {
	if !flows.complete {
		return 0, errNull
	}
	return checked(f(flows.cells))
}

func financeFunctions() []*function {
	return []*function{
		optionFunction("black_scholes", "volatility",
			"The price of a European 'call' or 'put'. The rates and volatility are yearly and continuous.", "10.4506", option.price),
		optionFunction("bs_delta", "volatility", "Its change with the spot.", "0.6368", option.delta),
		optionFunction("bs_gamma", "volatility", "The change of delta with the spot.", "0.0188", option.gamma),
		optionFunction("bs_vega", "volatility", "The price's change with the volatility, for a rise of 1.0.", "37.524", option.vega),
		optionFunction("bs_theta", "volatility", "The price's change as a year passes.", "-6.414", option.theta),
		optionFunction("bs_rho", "volatility", "The price's change with the rate, for a rise of 1.0.", "53.2325", option.rho),
		optionFunction("implied_volatility", "price", "The volatility at which black_scholes gives the price.",
			"0.2", option.impliedVolatility),
		def("pct_change(from, to)", "The change as a fraction of from.",
			"pct_change(80, 100)", "0.25", real2(func(from, to float64) float64 { return (to - from) / from })),
		def("log_return(from, to)", "ln(to / from).",
			"round(log_return(100, 105), 4)", "0.0488", real2(func(from, to float64) float64 { return math.Log(to / from) })),
		def("spread_bps(bid, ask)", "The spread in basis points of the mid price.",
			"spread_bps(99.5, 100.5)", "100", real2(func(bid, ask float64) float64 { return 2e4 * (ask - bid) / (ask + bid) })),
		def("microprice(bid, bid size, ask, ask size)", "The mid price, weighted towards the thinner side.",
			"microprice(99, 300, 101, 100)", "100.5",
			try4(func(bid, bidSize, ask, askSize float64) (float64, error) {
				return checked(lerp(bid, ask, bidSize/(bidSize+askSize)))
			})),
		def("true_range(high, low, previous close)", "A bar's range, widened to the close before it.", "true_range(105, 102, 100)", "5",
			real3(func(high, low, previous float64) float64 { return max(high, previous) - min(low, previous) })),
		def("max_drawdown(prices)", "The deepest fall from a peak in an array, as a fraction of the peak.",
			"max_drawdown(array[100, 120, 90, 110])", "0.25", fn1(func(prices []float64) (deepest float64) {
				peak := math.SmallestNonzeroFloat64
				for _, price := range prices {
					peak = max(peak, price)
					deepest = max(deepest, 1-price/peak)
				}
				return deepest
			})),
		def("cagr(from, to, years)", "The steady yearly growth that leads from one value to another.", "round(cagr(100, 121, 2), 4)", "0.1",
			real3(func(from, to, years float64) float64 { return math.Pow(to/from, 1/years) - 1 })),
		def("future_value(amount, rate, periods)", "An amount with compound interest.", "round(future_value(100, 0.1, 2), 2)", "121",
			real3(func(amount, rate, periods float64) float64 { return amount * math.Pow(1+rate, periods) })),
		def("present_value(amount, rate, periods)", "What a later amount is worth now.", "round(present_value(121, 0.1, 2), 2)", "100",
			real3(func(amount, rate, periods float64) float64 { return amount / math.Pow(1+rate, periods) })),
		def("npv(rate, flows)", "The net present value of one flow a period, the first of them now.",
			"round(npv(0.1, array[-100, 121]), 2)", "10",
			try2(func(rate float64, flows vector) (float64, error) {
				return ofFlows(flows, func(cells []float64) float64 { return presentValue(rate, cells) })
			})),
		def("irr(flows)", "The rate, between -99% and 1,000%, at which npv is 0.", "round(irr(array[-100, 0, 121]), 4)", "0.1",
			try1(func(flows vector) (float64, error) {
				return ofFlows(flows, func(cells []float64) float64 {
					return bisect(-0.99, 10, func(rate float64) float64 { return presentValue(rate, cells) })
				})
			})),
	}
}
