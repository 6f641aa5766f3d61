package pgcatalog

import "github.com/freshet-sql/freshet/internal/data/column"

// These keep the rows of the tables, which are mostly facts, to a line or two each.

var (
	text    = column.StringValue
	oid     = column.LongValue
	boolean = column.BoolValue
	noText  = column.NullOf(column.String)
)

func integer(n int) column.Value { return column.IntValue(int32(n)) }

func integerOrNull(n int) column.Value {
	return column.Value{Type: column.Int, Null: n == 0, Word: int64(n)}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func mapped[T, U any](list []T, f func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}

// about returns a fact about an object, or the zero value if there is no object.
func about[T, U any](object *T, fact func(*T) U) (result U) {
	if object == nil {
		return result
	}
	return fact(object)
}

func first[T any](list []*T, matches func(*T) bool) *T {
	for _, item := range list {
		if matches(item) {
			return item
		}
	}
	return nil
}
