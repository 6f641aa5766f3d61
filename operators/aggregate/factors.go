package aggregate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// factors are the aggregates that trading signals are commonly written with.
var factors = []*function{
	{
		signature: "rank_avg(x)", help: "The place of this row's x from 1; equal values share the mean of their places.",
		example: "rank_avg(price)", exampleResult: "3", since: sql.Level2,
		params: takes(anyValue), result: gives(column.Double), perRow: true, keepsRows: true, accumulate: meanRank(false),
	}, {
		signature: "rank_pct(x)", help: "rank_avg over the number of values.",
		example: "rank_pct(price)", exampleResult: "0.75", since: sql.Level2,
		params: takes(anyValue), result: gives(column.Double), perRow: true, keepsRows: true, accumulate: meanRank(true),
	}, {
		signature: "decay_linear(x)", help: "The mean with the weights 1, 2, ... n from the oldest value to the newest.",
		example: "decay_linear(price)", exampleResult: "35", since: sql.Level2,
		params: takes(number), result: gives(column.Double), ordered: true, keepsRows: true, accumulate: listed(decayLinear),
	}, {
		signature: "position_of_max(x)", help: "The place, from 1, of the first greatest value.",
		example: "position_of_max(price)", exampleResult: "3", since: sql.Level2,
		params: takes(anyValue), result: gives(column.Long), ordered: true, keepsRows: true, accumulate: listed(positionOfExtreme(1)),
	}, {
		signature: "position_of_min(x)", help: "The place, from 1, of the first least value.",
		example: "position_of_min(price)", exampleResult: "1", since: sql.Level2,
		params: takes(anyValue), result: gives(column.Long), ordered: true, keepsRows: true, accumulate: listed(positionOfExtreme(-1)),
	},
}

// meanRanks answers with the mean of the places that the values equal to a row's have.
type meanRanks struct {
	*held
	asShare bool // of the number of values
}

func meanRank(asShare bool) func(job) accumulator {
	return func(j job) accumulator { return meanRanks{newSorted(j.Call, j.removal, 0, false), asShare} }
}

func (r meanRanks) probe(slot int32, in *input, row int) (column.Value, error) {
	key, values := in.Cols[0].Value(row), r.of[slot]
	if key.Null || values == nil || values.Len() == 0 {
		return null, nil
	}
	first, last := r.countBelow(values, key, false)+1, r.countBelow(values, key, true)
	rank := float64(first+last) / 2
	if r.asShare {
		rank /= float64(values.Len())
	}
	return column.DoubleValue(rank), nil
}

func decayLinear(rows *column.Batch) (column.Value, error) {
	var sum, weights float64
	for row := range rows.Len() {
		weight := float64(row + 1)
		sum += float64(weight * rows.Cols[0].Value(row).Float())
		weights += weight
	}
	return column.DoubleValue(sum / weights), nil
}

// positionOfExtreme finds the greatest value for a direction of 1, and the least for -1.
func positionOfExtreme(direction int) listing {
	return func(rows *column.Batch) (column.Value, error) {
		values, best := &rows.Cols[0], 0
		for row := range rows.Len() {
			if column.Compare(values.Value(row), values.Value(best))*direction > 0 {
				best = row
			}
		}
		return column.LongValue(int64(best + 1)), nil
	}
}
