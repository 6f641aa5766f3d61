package scalar

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// String spells e like SQL, with #0, #1 and so on for columns.
func (e *Expr) String() string { return e.Describe(nil) }

// isOperator tells the name of an operator from that of a function.
func isOperator(name string) bool {
	return name == "and" || name == "or" || strings.Contains(name, " ") || !strings.ContainsFunc(name, unicode.IsLetter)
}

// Describe is String with the names of the schema's columns.
func (e *Expr) Describe(schema column.Schema) string {
	switch e.form {
	case columnForm:
		if e.index < len(schema) {
			return schema[e.index].Name
		}
		return "#" + strconv.Itoa(e.index)
	case paramForm:
		return "$" + strconv.Itoa(e.index+1)
	case variableForm:
		return "it"
	case constantForm:
		return describeValue(e.value)
	}
	args := make([]string, len(e.args))
	for i, arg := range e.args {
		args[i] = arg.Describe(schema)
		if arg.isInfix() && (e.isInfix() || e.name == castName) {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch {
	case e.name == castName:
		return args[0] + "::" + e.Type.String()
	case e.isInfix():
		return strings.Join(args, " "+e.name+" ")
	}
	return e.name + "(" + strings.Join(args, ", ") + ")"
}

func (e *Expr) isInfix() bool { return len(e.args) == 2 && isOperator(e.name) }

func describeValue(v column.Value) string {
	switch {
	case v.Null:
		return "null"
	case v.Type == column.Bool:
		return strconv.FormatBool(v.True())
	case v.Type.IsNumber():
		return string(v.AppendText(nil))
	}
	return sql.QuoteText(v.String())
}
