package pgcatalog

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner"
)

// procedure is a row of pg_proc.
type procedure struct {
	scalar.Function
	oid   int64
	space *namespace
	user  *scalar.UserFunction
}

func (v *View) procedures() []*procedure {
	o := v.all()
	if o.procedures != nil {
		return o.procedures
	}
	for _, f := range planner.Functions(v.catalog) {
		p := &procedure{Function: f, space: pgCatalog, oid: o.freeOID(f.Group + ":" + f.Name)}
		if f.Group == "user" {
			p.space = public
			p.user = v.catalog.Function(f.Name)
		}
		o.procedures = append(o.procedures, p)
		o.procedureByOID[p.oid] = p
	}
	return o.procedures
}

func (v *View) procedure(id int64) *procedure {
	v.procedures()
	return v.objects.procedureByOID[id]
}

// kind returns the value of prokind.
func (p *procedure) kind() string {
	switch {
	case p.Group == "aggregate", p.user != nil && p.user.Aggregate:
		return "a"
	case p.Group == "per row", p.Group == "window":
		return "w"
	}
	return "f"
}

func (p *procedure) arguments() string {
	if p.user != nil {
		return fieldList(p.user.Params)
	}
	_, arguments, _ := strings.Cut(p.Signature, "(")
	if end := strings.LastIndex(arguments, ")"); end >= 0 {
		return arguments[:end]
	}
	return arguments
}

// result is "" for the library's functions, where it depends on the arguments.
func (p *procedure) result() string {
	switch {
	case p.user == nil:
		return ""
	case len(p.user.Results) == 1:
		return typeOf(p.user.Results[0].Type).sqlName
	}
	return "TABLE(" + fieldList(p.user.Results) + ")"
}

func fieldList(schema column.Schema) string {
	return strings.Join(mapped(schema, func(f column.Field) string { return quoted(f.Name) + " " + typeOf(f.Type).sqlName }), ", ")
}
