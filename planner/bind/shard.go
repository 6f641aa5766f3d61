package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// shardOf reads @shard, which may be absent.
func shardOf(a *sql.Annotation, schema column.Schema) (*catalog.Shard, error) {
	if a == nil {
		return nil, nil
	}
	if err := checkKeys(a, "by"); err != nil {
		return nil, err
	}
	by := a.Value("by")
	if by == nil {
		return &catalog.Shard{Key: catalog.NoKey}, nil
	}
	key := schema.Index(by.Text)
	if key < 0 {
		return nil, sql.Errorf(by.Pos, sql.UndefinedColumn, "the stream has no column %q to shard by", by.Text).
			Suggest(by.Text, schema.Names())
	}
	if t := schema[key].Type; !t.IsText() && !t.IsInteger() && !t.IsDecimal() && t != column.Bytes {
		return nil, sql.Errorf(by.Pos, sql.DatatypeMismatch,
			"a shard key is a string, a bytea, an int, a long or a decimal, and %s is of type %s", by.Text, t)
	}
	return &catalog.Shard{Key: key}, nil
}
