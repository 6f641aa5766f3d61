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
	d := describer{schema: schema}
	d.write(e)
	return d.text.String()
}

// describer writes all of a tree to one buffer. A long case nests deeply, so
// joining the texts of its parts would take the square of its length.
type describer struct {
	schema column.Schema
	text   strings.Builder
}

func (d *describer) write(e *Expr) {
	switch {
	case e.form != callForm:
		d.text.WriteString(e.describeLeaf(d.schema))
	case e.name == castName:
		d.writeOperand(e.args[0])
		d.text.WriteString("::" + e.Type.String())
	case e.isInfix():
		d.writeOperand(e.args[0])
		d.text.WriteString(" " + e.name + " ")
		d.writeOperand(e.args[1])
	default:
		d.text.WriteString(e.name + "(")
		for i, arg := range e.args {
			if i > 0 {
				d.text.WriteString(", ")
			}
			d.write(arg)
		}
		d.text.WriteString(")")
	}
}

func (d *describer) writeOperand(e *Expr) {
	if !e.isInfix() {
		d.write(e)
		return
	}
	d.text.WriteString("(")
	d.write(e)
	d.text.WriteString(")")
}

func (e *Expr) describeLeaf(schema column.Schema) string {
	switch {
	case e.form == columnForm && e.index < len(schema):
		return schema[e.index].Name
	case e.form == columnForm:
		return "#" + strconv.Itoa(e.index)
	case e.form == paramForm:
		return "$" + strconv.Itoa(e.index+1)
	case e.form == variableForm:
		return "it"
	}
	return describeValue(e.value)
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
