package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// library registers every aggregate, in the order of docs/aggregates.md.
var library = slices.Concat(totals, choices, logic, statistics, quantiles, collections, []*function{timeWeightedAverage}, factors)

func newCounter(job) accumulator { return new(counter) }

var totals = []*function{
	{
		signature: "count([x])", help: "The number of rows, or of those where x is not null.",
		example: "count(*)", exampleResult: "4",
		params: takes(anyValue), optional: 1, countsNulls: true, result: gives(column.Long), accumulate: newCounter,
	}, {
		signature: "distinct_count(x)", help: "The number of different values.",
		example: "distinct_count(sym)", exampleResult: "3",
		params: takes(anyValue), distinct: true, countsNulls: true, result: gives(column.Long), accumulate: newCounter,
	}, {
		signature: "sum(x)", help: "The sum, without rounding errors along the way.",
		example: "sum(price)", exampleResult: "120",
		params: takes(summand), result: sumType, accumulate: func(j job) accumulator { return newSums(j.Call, false) },
	}, {
		signature: "avg(x)", aliases: []string{"mean"}, help: "The arithmetic mean.",
		example: "avg(qty)", exampleResult: "2.5",
		params: takes(summand), result: meanType, accumulate: func(j job) accumulator { return newSums(j.Call, true) },
	}, {
		signature: "product(x)", help: "The product, as a double.",
		example: "product(qty)", exampleResult: "24",
		params: takes(number), result: gives(column.Double), addOnly: true,
		accumulate: folding(func(a, b int64) int64 { return column.FloatWord(column.WordFloat(a) * column.WordFloat(b)) }),
	},
}

func folding(combine func(a, b int64) int64) func(job) accumulator {
	return func(j job) accumulator { return &folds{typ: j.Type, combine: combine} }
}

func extreme(key int, greatest bool) func(job) accumulator {
	return func(j job) accumulator { return newExtreme(j.Call, j.removal, key, greatest) }
}

var choices = []*function{
	{
		signature: "min(x)", help: "The least value.", example: "min(price)", exampleResult: "10",
		params: takes(anyValue), result: sameType, accumulate: extreme(0, false),
	}, {
		signature: "max(x)", help: "The greatest value.", example: "max(sym)", exampleResult: "C",
		params: takes(anyValue), result: sameType, accumulate: extreme(0, true),
	}, {
		signature: "min_forever(x)", help: "The least value, also of rows that have left the window.",
		example: "min_forever(price)", exampleResult: "10",
		params: takes(anyValue), result: sameType, lasting: true, accumulate: extreme(0, false),
	}, {
		signature: "max_forever(x)", help: "The greatest value, also of rows that have left the window.",
		example: "max_forever(price)", exampleResult: "60",
		params: takes(anyValue), result: sameType, lasting: true, accumulate: extreme(0, true),
	}, {
		signature: "arg_min(x, by)", aliases: []string{"min_by"}, help: "x in the first row with the least value of by.",
		example: "arg_min(sym, price)", exampleResult: "A",
		params: takes(anyValue, anyValue), result: sameType, ordered: true, accumulate: extreme(1, false),
	}, {
		signature: "arg_max(x, by)", aliases: []string{"max_by"}, help: "x in the first row with the greatest value of by.",
		example: "arg_max(price, qty)", exampleResult: "60",
		params: takes(anyValue, anyValue), result: sameType, ordered: true, accumulate: extreme(1, true),
	}, {
		signature: "first(x)", aliases: []string{"any_value"}, help: "The first value that is not null.",
		example: "first(price)", exampleResult: "10",
		params: takes(anyValue), result: sameType, ordered: true, accumulate: func(j job) accumulator { return newEdge(j.Call, j.removal, false) },
	}, {
		signature: "last(x)", help: "The last value that is not null.", example: "last(price)", exampleResult: "30",
		params: takes(anyValue), result: sameType, ordered: true, accumulate: func(j job) accumulator { return newEdge(j.Call, j.removal, true) },
	}, {
		signature: "mode(x)", help: "The most frequent value, and of several the least. Also mode() within group (order by x).",
		example: "mode(sym)", exampleResult: "A",
		params: takes(anyValue), result: sameType, sorts: true, keepsRows: true,
		accumulate: func(j job) accumulator { return modes{newDistinct(j.Call, new(counter)), j.descending} },
	},
}

func voting(decide func(tally) column.Value) func(job) accumulator {
	return func(job) accumulator { return &votes{decide: decide} }
}

var logic = []*function{
	{
		signature: "all_true(c)", aliases: []string{"bool_and", "every"}, help: "Whether every value is true.",
		example: "all_true(price > 10)", exampleResult: "f",
		params: takes(boolean), result: gives(column.Bool), accumulate: voting(func(t tally) column.Value { return t.ifAny(t.no == 0) }),
	}, {
		signature: "any_true(c)", aliases: []string{"bool_or"}, help: "Whether some value is true.",
		example: "any_true(price > 10)", exampleResult: "t",
		params: takes(boolean), result: gives(column.Bool), accumulate: voting(func(t tally) column.Value { return t.ifAny(t.yes > 0) }),
	}, {
		signature: "and(c)", help: "Siddhi's all_true: null counts as false, and no rows give false.",
		example: "and(qty > 0)", exampleResult: "t",
		params: takes(boolean), nullable: 1, result: gives(column.Bool),
		accumulate: voting(func(t tally) column.Value { return column.BoolValue(t.yes > 0 && t.no == 0) }),
	}, {
		signature: "or(c)", help: "Siddhi's any_true: no rows give false.", example: "or(qty > 4)", exampleResult: "f",
		params: takes(boolean), result: gives(column.Bool), accumulate: voting(func(t tally) column.Value {
			return column.BoolValue(t.yes > 0)
		}),
	}, {
		signature: "count_if(c)", help: "The number of rows where c is true.", example: "count_if(price > 10)", exampleResult: "3",
		params: takes(boolean), result: gives(column.Long), accumulate: voting(func(t tally) column.Value { return column.LongValue(t.yes) }),
	}, {
		signature: "bit_and(n)", help: "The bits that every value has.", example: "bit_and(qty)", exampleResult: "0",
		params: takes(integer), result: sameType, addOnly: true, accumulate: folding(func(a, b int64) int64 { return a & b }),
	}, {
		signature: "bit_or(n)", help: "The bits that some value has.", example: "bit_or(qty)", exampleResult: "7",
		params: takes(integer), result: sameType, addOnly: true, accumulate: folding(func(a, b int64) int64 { return a | b }),
	}, {
		signature: "bit_xor(n)", help: "The bits that an odd number of values have.", example: "bit_xor(qty)", exampleResult: "4",
		params: takes(integer), result: sameType, addOnly: true, accumulate: folding(func(a, b int64) int64 { return a ^ b }),
	},
}

// ofMoments completes f as a function of the sums of the terms.
func ofMoments(f function, terms []term, of statistic) *function {
	paired := slices.Contains(terms, termB)
	f.params = takes(number)
	if paired {
		f.params = takes(number, number)
	}
	f.result = gives(column.Double)
	f.accumulate = func(job) accumulator { return &moments{terms: terms, paired: paired, statistic: of} }
	return &f
}

// ofShape completes f as a function of the sums of the first four powers.
func ofShape(f function, of statistic) *function {
	completed := ofMoments(f, shapeTerms, of)
	completed.accumulate = func(job) accumulator { return newShapes(of) }
	return completed
}

// byDialect completes f as the population's statistic in a streaming query, and the sample's in SQL.
func byDialect(f function, streaming, inSQL statistic) *function {
	completed := ofMoments(f, spreadTerms, nil)
	completed.accumulate = func(j job) accumulator {
		if j.inSQL {
			return &moments{terms: spreadTerms, statistic: inSQL}
		}
		return &moments{terms: spreadTerms, statistic: streaming}
	}
	return completed
}

// always makes a statistic that is defined for every sample.
func always(of func(*sample) float64) statistic {
	return func(s *sample) (float64, bool) { return of(s), true }
}

var statistics = []*function{
	byDialect(function{signature: "stddev(x)", help: "The standard deviation: the population's in a streaming query, the sample's in SQL.",
		example: "stddev(price)", exampleResult: "21.602468994692867"}, (*sample).stddevPop, (*sample).stddevSamp),
	byDialect(function{signature: "variance(x)", help: "The variance: the population's in a streaming query, the sample's in SQL.",
		example: "variance(price)", exampleResult: "466.6666666666667"}, (*sample).varPop, (*sample).varSamp),
	ofMoments(function{signature: "stddev_pop(x)", help: "The standard deviation of the population.",
		example: "stddev_pop(price)", exampleResult: "18.708286933869708"}, spreadTerms, (*sample).stddevPop),
	ofMoments(function{signature: "stddev_samp(x)", help: "The standard deviation of a sample.",
		example: "stddev_samp(price)", exampleResult: "21.602468994692867"}, spreadTerms, (*sample).stddevSamp),
	ofMoments(function{signature: "var_pop(x)", help: "The variance of the population.",
		example: "var_pop(price)", exampleResult: "350"}, spreadTerms, (*sample).varPop),
	ofMoments(function{signature: "var_samp(x)", help: "The variance of a sample.",
		example: "var_samp(price)", exampleResult: "466.6666666666667"}, spreadTerms, (*sample).varSamp),
	ofShape(function{signature: "skew(x)", aliases: []string{"skewness"}, help: "The skewness of a sample of three or more.",
		example: "skew(price)", exampleResult: "1.190340128278995"}, (*sample).skew),
	ofShape(function{signature: "kurtosis(x)", help: "The excess kurtosis of a sample of four or more; 0 for a normal distribution.",
		example: "kurtosis(price)", exampleResult: "1.5"}, (*sample).kurtosis),
	ofMoments(function{signature: "zscore(x)", help: "How many sample standard deviations this row's x is from the mean.",
		example: "zscore(price)", exampleResult: "0", perRow: true}, spreadTerms, (*sample).stddevSamp),
	ofMoments(function{signature: "wavg(x, weight)", aliases: []string{"weighted_avg"}, help: "The weighted mean, such as a VWAP.",
		example: "wavg(price, qty)", exampleResult: "37"}, weightTerms, (*sample).weightedMean),
	ofMoments(function{signature: "wsum(x, weight)", help: "The sum of x times weight.",
		example: "wsum(price, qty)", exampleResult: "370"}, weightTerms, always(func(s *sample) float64 { return s.sum[termAB].hi })),
	ofMoments(function{signature: "corr(y, x)", help: "Pearson's correlation.",
		example: "corr(price, qty)", exampleResult: "0.8366600265340755"}, pairTerms, (*sample).corr),
	ofMoments(function{signature: "covar_pop(y, x)", help: "The covariance of the population.",
		example: "covar_pop(price, qty)", exampleResult: "17.5"}, pairTerms, (*sample).covarPop),
	ofMoments(function{signature: "covar_samp(y, x)", help: "The covariance of a sample.",
		example: "covar_samp(price, qty)", exampleResult: "23.333333333333332"}, pairTerms, (*sample).covarSamp),
	ofMoments(function{signature: "regr_slope(y, x)", aliases: []string{"beta"},
		help:    "The slope of the least-squares line: y's beta against x.",
		example: "regr_slope(price, qty)", exampleResult: "14"}, pairTerms, (*sample).slope),
	ofMoments(function{signature: "regr_intercept(y, x)", help: "Where the least-squares line meets x = 0.",
		example: "regr_intercept(price, qty)", exampleResult: "-5"}, pairTerms, (*sample).intercept),
	ofMoments(function{signature: "regr_r2(y, x)", help: "The share of y's variance that the least-squares line explains.",
		example: "regr_r2(price, qty)", exampleResult: "0.7"}, pairTerms, (*sample).r2),
	ofMoments(function{signature: "regr_avgx(y, x)", help: "The mean of x in the rows that have both.",
		example: "regr_avgx(price, qty)", exampleResult: "2.5"}, pairTerms, always(func(s *sample) float64 { return s.mean(termB).hi })),
	ofMoments(function{signature: "regr_avgy(y, x)", help: "The mean of y in the rows that have both.",
		example: "regr_avgy(price, qty)", exampleResult: "30"}, pairTerms, always(func(s *sample) float64 { return s.mean(termA).hi })),
	ofMoments(function{signature: "regr_sxx(y, x)", help: "The sum of the squared distances of x from its mean.",
		example: "regr_sxx(price, qty)", exampleResult: "5"}, pairTerms, always((*sample).bb)),
	ofMoments(function{signature: "regr_syy(y, x)", help: "The sum of the squared distances of y from its mean.",
		example: "regr_syy(price, qty)", exampleResult: "1400"}, pairTerms, always((*sample).aa)),
	ofMoments(function{signature: "regr_sxy(y, x)", help: "The sum of the products of the distances of x and y from their means.",
		example: "regr_sxy(price, qty)", exampleResult: "70"}, pairTerms, always((*sample).ab)),
	{
		signature: "regr_count(y, x)", help: "The number of rows that have both.", example: "regr_count(price, qty)", exampleResult: "4",
		params: takes(number, number), result: gives(column.Long), accumulate: newCounter,
	}, {
		signature: "max_drawdown(x)", help: "The greatest fall from an earlier positive peak, as a share of that peak.",
		example: "max_drawdown(price)", exampleResult: "0.5",
		params: takes(number), result: gives(column.Double), ordered: true, keepsRows: true, accumulate: listed(listDrawdown),
	},
}

func quantile(whole float64, discrete bool) func(job) accumulator {
	return func(j job) accumulator { return newQuantile(j.Call, j.removal, j.setting, whole, discrete) }
}

func rankOrTies(ties bool) func(job) accumulator {
	return func(j job) accumulator { return ranks{newSorted(j.Call, j.removal, 0, false), ties} }
}

var quantiles = []*function{
	{
		signature: "median(x)", help: "The middle value, or the mean of the two in the middle.",
		example: "median(price)", exampleResult: "25",
		params: takes(amount), result: meanType, keepsRows: true,
		accumulate: func(j job) accumulator { return newQuantile(j.Call, j.removal, column.DoubleValue(0.5), 1, false) },
	}, {
		signature: "percentile(x, p)", aliases: []string{"math:percentile"},
		help:    "The value p percent of the way up, interpolated linearly. p may be an array.",
		example: "percentile(price, 75)", exampleResult: "37.5",
		params: takes(amount, percent), result: perShare(meanType), keepsRows: true, accumulate: quantile(100, false),
	}, {
		signature: "percentile_cont(fraction) within group (order by x)",
		help:      "The value at a fraction of the way, interpolated linearly. The fraction may be an array.",
		example:   "percentile_cont(0.75) within group (order by price)", exampleResult: "37.5",
		params: takes(amount, fraction), result: perShare(meanType), sorts: true,
		needsWithinGroup: true, keepsRows: true, accumulate: quantile(1, false),
	}, {
		signature: "percentile_disc(fraction) within group (order by x)",
		help:      "The first value at or past a fraction of the way. The fraction may be an array.",
		example:   "percentile_disc(0.75) within group (order by price)", exampleResult: "30",
		params: takes(element, fraction), result: perShare(sameType), sorts: true,
		needsWithinGroup: true, keepsRows: true, accumulate: quantile(1, true),
	}, {
		signature: "rank(x)", help: "One more than the number of values below this row's x.", example: "rank(price)", exampleResult: "3",
		params: takes(anyValue), result: gives(column.Long), perRow: true, keepsRows: true, accumulate: rankOrTies(false),
	}, {
		signature: "frequency(x)", help: "The number of rows that have this row's x.", example: "frequency(sym)", exampleResult: "1",
		params: takes(anyValue), result: gives(column.Long), perRow: true, keepsRows: true, accumulate: rankOrTies(true),
	},
}

func listed(of listing) func(job) accumulator { return func(j job) accumulator { return j.listed(of) } }

// listedOrEmpty is listed with {} for no rows.
func listedOrEmpty(of listing) func(job) accumulator {
	return func(j job) accumulator {
		rows := j.listed(of)
		rows.empty = column.Value{Type: j.Type}
		return rows
	}
}

// checkPath gives the nodes one type. The ends may differ from row to row.
func checkPath(c *Call, rows *scalar.Binder) error {
	nodes, err := rows.Unify(c.Args[0], c.Args[1], c.Args[3], c.Args[4])
	if err != nil {
		return err
	}
	c.Args[0], c.Args[1], c.Args[3], c.Args[4] = nodes[0], nodes[1], nodes[2], nodes[3]
	_, fixedStart := c.Args[3].AsConstant()
	_, fixedEnd := c.Args[4].AsConstant()
	c.PerRow = !fixedStart || !fixedEnd
	return nil
}

var collections = []*function{
	{
		signature: "to_array(x)", help: "The values in order, nulls included; {} for no rows.",
		example: "to_array(qty)", exampleResult: "{1,3,4,2}",
		params: takes(element), nullable: 1, result: arrayType, ordered: true, keepsRows: true, accumulate: listedOrEmpty(listArray),
	}, {
		signature: "array_agg(x)", help: "The values in order, nulls included; null for no rows.",
		example: "array_agg(qty order by price desc)", exampleResult: "{4,2,3,1}",
		params: takes(element), nullable: 1, result: arrayType, ordered: true, keepsRows: true, accumulate: listed(listArray),
	}, {
		signature: "string_agg(s, separator)", help: "The strings in order, with the separator between them.",
		example: "string_agg(distinct sym, '+')", exampleResult: "A+B+C",
		params: takes(text, text), nullable: 1, result: gives(column.String), ordered: true, keepsRows: true, accumulate: listed(listJoined),
	}, {
		signature: "group_concat(s [, separator])", aliases: []string{"str:groupConcat"},
		help:    "As string_agg, with a comma unless a separator is given.",
		example: "group_concat(sym)", exampleResult: "A,B,A,C",
		params: takes(text, text), optional: 1, result: gives(column.String), ordered: true, keepsRows: true, accumulate: listed(listJoined),
	}, {
		signature: "json_agg(x)", aliases: []string{"jsonb_agg"}, help: "The values in order as a JSON array, nulls included.",
		example: "json_agg(qty)", exampleResult: "[1,3,4,2]",
		params: takes(anyValue), nullable: 1, result: gives(column.Object), ordered: true, keepsRows: true, accumulate: listed(listJSON),
	}, {
		signature: "json_object_agg(name, x)", aliases: []string{"jsonb_object_agg"},
		help:    "A JSON object with the last value of each name.",
		example: "json_object_agg(sym, qty)", exampleResult: `{"A":4,"B":3,"C":2}`,
		params: takes(element, anyValue), nullable: 1, result: gives(column.Object),
		ordered: true, keepsRows: true, accumulate: listed(listJSONObject),
	}, {
		signature: "unique_values(x)", help: "The different values, in order of first appearance.",
		example: "unique_values(sym)", exampleResult: "{A,B,C}",
		params: takes(element), distinct: true, result: arrayType, ordered: true, accumulate: listed(listArray),
	}, {
		signature: "union_set(set)", help: "The different elements of some arrays, in order of first appearance.",
		example: "union_set(array[sym, 'B'])", exampleResult: "{A,B,C}",
		params: takes(array), distinct: true, result: sameType, ordered: true, accumulate: listedOrEmpty(listUnion),
	}, {
		signature: "top_k(x, k)", help: "The k greatest values, descending, with repeats.",
		example: "top_k(price, 2)", exampleResult: "{60,30}",
		params: takes(element, howMany), result: arrayType, accumulate: func(j job) accumulator { return newTop(j.Call, j.removal, true) },
	}, {
		signature: "bottom_k(x, k)", help: "The k least values, ascending, with repeats.",
		example: "bottom_k(price, 2)", exampleResult: "{10,20}",
		params: takes(element, howMany), result: arrayType, accumulate: func(j job) accumulator { return newTop(j.Call, j.removal, false) },
	}, {
		signature: "k_random_rows(x, k)", help: "The values of up to k rows drawn at random, in row order.",
		example: "size(k_random_rows(sym, 2))", exampleResult: "2",
		params: takes(element, howMany), result: arrayType, ordered: true, keepsRows: true,
		accumulate: func(j job) accumulator { return j.listed(listRandom(int(j.setting.Word), j.env)) },
	}, {
		signature: "longest_increasing_subsequence(x)",
		help:      "The longest strictly rising subsequence, and of several that with the earliest rows.",
		example:   "longest_increasing_subsequence(qty)", exampleResult: "{1,3,4}",
		params: takes(element), result: arrayType, ordered: true, keepsRows: true, accumulate: listed(listMonotonic(1)),
	}, {
		signature: "longest_decreasing_subsequence(x)",
		help:      "The longest strictly falling subsequence, and of several that with the earliest rows.",
		example:   "longest_decreasing_subsequence(qty)", exampleResult: "{3,2}",
		params: takes(element), result: arrayType, ordered: true, keepsRows: true, accumulate: listed(listMonotonic(-1)),
	}, {
		signature: "shortest_path(source, target, weight, from, to)",
		help:      "The least total weight from one node to another, with each row a directed edge; null if there is no path.",
		example:   "shortest_path(qty, qty + 1, price, 1, 4)", exampleResult: "60",
		params: takes(anyValue, anyValue, number, anyValue, anyValue), nullable: 2,
		check: checkPath, result: gives(column.Double), keepsRows: true,
		accumulate: func(j job) accumulator { return newPaths(j.Call, j.removal) },
	},
}
