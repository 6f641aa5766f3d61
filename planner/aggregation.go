package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) defineAggregation(s *sql.DefineAggregation) error {
	return unsupported(s.Position(), "an aggregation")
}
