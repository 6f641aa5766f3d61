package pgcatalog

import (
	"regexp"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

var leadingName = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([\pL_][\pL\d_$]*))\s*`)

// parseIdent splits a qualified name. With false as its second argument it ignores what follows the name.
func parseIdent(_ *View, args []column.Value) (column.Value, error) {
	invalid := sql.Errorf(sql.Pos{}, sql.InvalidParameterValue, "string is not a valid identifier: %q", args[0].Text)
	var parts []column.Value
	rest := args[0].Text
	for more := true; more; rest, more = strings.CutPrefix(rest, ".") {
		match := leadingName.FindStringSubmatch(rest)
		if match == nil {
			return column.Value{}, invalid
		}
		inQuotes, bare := match[1], match[2]
		parts = append(parts, text(strings.ReplaceAll(inQuotes, `""`, `"`)+sql.Fold(bare)))
		rest = rest[len(match[0]):]
	}
	if isStrict := len(args) == 1 || args[1].True(); isStrict && rest != "" {
		return column.Value{}, invalid
	}
	return column.ArrayValue(column.String, parts...), nil
}

// defaultRights has, for each kind of object, the rights of its owner and those of everybody.
var defaultRights = map[string]struct{ owner, public string }{
	"r": {"arwdDxt", ""}, "s": {"rwU", ""}, "d": {"CTc", "Tc"}, "f": {"X", "X"}, "l": {"U", "U"}, "L": {"rw", ""},
	"n": {"UC", ""}, "p": {"sA", ""}, "t": {"C", ""}, "F": {"U", ""}, "S": {"U", ""}, "T": {"U", "U"}, "c": {"", ""},
}

func aclDefault(v *View, args []column.Value) (column.Value, error) {
	rights, ok := defaultRights[args[0].Text]
	if !ok {
		return column.Value{}, sql.Errorf(sql.Pos{}, sql.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Text)
	}
	return v.accessList(rights.owner, rights.public), nil
}

func (v *View) accessList(ownerRights, publicRights string) column.Value {
	owner := quoted(v.client.User())
	var items []column.Value
	if publicRights != "" {
		items = append(items, text("="+publicRights+"/"+owner))
	}
	if ownerRights != "" {
		items = append(items, text(owner+"="+ownerRights+"/"+owner))
	}
	return column.ArrayValue(column.String, items...)
}

// optionsToTable gives a row for each name=value of an array.
func optionsToTable(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*sqlplan.SetCall, error) {
	if len(args) != 1 {
		return nil, sql.Errorf(call.Pos, sql.UndefinedFunction, "function %s does not take %d arguments", call.Name.Text, len(args))
	}
	options, err := b.Assign(args[0], column.ArrayOf(column.String))
	if err != nil {
		return nil, err
	}
	schema := column.Schema{{Name: "option_name", Type: column.String}, {Name: "option_value", Type: column.String}}
	return &sqlplan.SetCall{Function: optionRows{}, Args: []*scalar.Expr{options}, Columns: schema}, nil
}

type optionRows struct{}

func (optionRows) Prepare(types []column.Type) (relational.StartRows, error) {
	return relational.AtOnce(types, func(rows *column.Batch, args []column.Value) error {
		for option := range args[0].Elements() {
			name, value, hasValue := strings.Cut(option.Text, "=")
			rows.AppendRow(text(name), choose(hasValue, text(value), noText))
		}
		return nil
	})
}
