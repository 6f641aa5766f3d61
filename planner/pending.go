package planner

import "github.com/freshet-sql/freshet/sql"

func unsupported(pos sql.Pos, what string) error {
	return sql.Errorf(pos, sql.FeatureNotSupported, "%s is not supported", what)
}
