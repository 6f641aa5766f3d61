package pgcatalog

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// reference is a type such as regclass, whose values are oids that are written as names.
//
// Freshet has no such type, so each cast becomes one or the other. It is a name as a column
// of the result or cast to text, and an oid where it is compared, cast to a number or given
// to a function of the catalog. Elsewhere it turns a name into an oid, and an oid into a name.
type reference struct {
	what    string
	missing sql.Code
	oidOf   func(v *View, name string) int64 // 0 if there is none
	nameOf  func(v *View, id int64) string   // "" if there is none
}

var references = map[string]*reference{
	"regclass": {
		"relation", sql.UndefinedTable,
		func(v *View, name string) int64 {
			return about(v.classNamed(name), func(c *class) int64 { return c.oid })
		},
		func(v *View, id int64) string { return about(v.class(id), (*class).shortName) },
	},
	"regtype": {
		"type", sql.UndefinedObject,
		func(_ *View, name string) int64 {
			return about(typeNamed(name), func(t *pgType) int64 { return t.oid })
		},
		func(_ *View, id int64) string { return typeName(id) },
	},
	"regnamespace": {
		"schema", sql.InvalidSchemaName,
		func(_ *View, name string) int64 {
			return about(first(namespaces, func(n *namespace) bool { return n.name == sql.Fold(unquoted(name)) }),
				func(n *namespace) int64 { return n.oid })
		},
		func(_ *View, id int64) string {
			return about(first(namespaces, func(n *namespace) bool { return n.oid == id }), func(n *namespace) string { return n.name })
		},
	},
	"regrole": {
		"role", sql.UndefinedObject,
		func(v *View, name string) int64 { return choose[int64](unquoted(name) == v.client.User(), roleOID, 0) },
		func(v *View, id int64) string { return choose(id == roleOID, v.client.User(), "") },
	},
}

func typeName(id int64) string {
	return about(typeByOID(id), func(t *pgType) string { return t.sqlName })
}

func referenceOf(e sql.Expr) (*sql.Cast, *reference) {
	if cast, ok := e.(*sql.Cast); ok && !cast.Type.Array {
		return cast, references[cast.Type.Name]
	}
	return nil, nil
}

func isReference(e sql.Expr) bool {
	_, r := referenceOf(e)
	return r != nil
}

func (v *View) bindCast(b *scalar.Binder, cast *sql.Cast) (*scalar.Expr, error) {
	if _, isParam := cast.X.(*sql.Param); isParam && cast.Type.String() == "oid[]" {
		v.takesOIDArray = true
	}
	if isProcedureCast(cast) {
		return v.bindProcedureName(b, cast)
	}
	if _, r := referenceOf(cast); r != nil {
		operand, err := v.bindOperand(b, cast.X)
		if err != nil {
			return nil, err
		}
		id, err := r.toOID(v, b, operand)
		if err != nil || operand.Type == column.String && !v.isShown(cast) {
			return id, err
		}
		return r.toName(v, id)
	}
	if r := references[cast.Type.Name]; r != nil && cast.Type.Array {
		return r.bindArray(v, b, cast)
	}
	if (isProcedureCast(cast.X) || v.isColumn(cast.X, procKind)) && cast.Type.Name == "oid" {
		name, err := b.Bind(cast.X)
		if err != nil {
			return nil, err
		}
		return procedureReference.toOID(v, b, name)
	}
	return v.bindCastFrom(b, cast)
}

// bindArray binds a cast to an array of references, which is always one of names.
func (r *reference) bindArray(v *View, b *scalar.Binder, cast *sql.Cast) (*scalar.Expr, error) {
	operand, err := b.Bind(cast.X)
	if err != nil {
		return nil, err
	}
	list, err := b.Assign(operand, column.ArrayOf(choose(operand.Type.IsArray(), operand.Type.Elem(), column.String)))
	if err != nil {
		return nil, err
	}
	return Function{Result: column.ArrayOf(column.String), Call: func(args []column.Value) (column.Value, error) {
		var names []column.Value
		for element := range args[0].Elements() {
			name := noText
			if !element.Null {
				id, err := r.resolve(v, element.String(), cast.Pos)
				if err != nil {
					return column.Value{}, err
				}
				name = r.written(v, id)
			}
			names = append(names, name)
		}
		return column.ArrayValue(column.String, names...), nil
	}}.apply("names", list)
}

// bindCastFrom binds a cast of a reference or a vector to an ordinary type.
func (v *View) bindCastFrom(b *scalar.Binder, cast *sql.Cast) (*scalar.Expr, error) {
	_, r := referenceOf(cast.X)
	isVector := v.isColumn(cast.X, vectorKind)
	if r == nil && !isVector {
		return nil, nil
	}
	t, err := scalar.ResolveType(cast.Type)
	switch {
	case err != nil:
		return nil, err
	case isVector && t == column.String:
		return bindVectorText(b, cast.X.(*sql.Column))
	case isVector:
		return nil, nil
	}
	id, err := v.bindOperand(b, cast.X)
	switch {
	case err != nil:
		return nil, err
	case t == column.String:
		return r.toName(v, id)
	}
	return b.Assign(id, t)
}

// bindOperand binds e, as an oid if it is a cast to a reference.
func (v *View) bindOperand(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error) {
	cast, r := referenceOf(e)
	if r == nil {
		return b.Bind(e)
	}
	operand, err := v.bindOperand(b, cast.X)
	if err != nil {
		return nil, err
	}
	return r.toOID(v, b, operand)
}

// toOID takes a number, or a text with a name or a number.
func (r *reference) toOID(v *View, b *scalar.Binder, e *scalar.Expr) (*scalar.Expr, error) {
	if e.Type != column.String {
		return b.Assign(e, column.Long)
	}
	return Function{Result: column.Long, Call: func(args []column.Value) (column.Value, error) {
		id, err := r.resolve(v, args[0].Text, e.Pos)
		return oid(id), err
	}}.apply("oid", e)
}

// resolve returns the oid that a name or a number stands for. "-" is no object.
func (r *reference) resolve(v *View, written string, pos sql.Pos) (int64, error) {
	if id, err := strconv.ParseInt(written, 10, 64); err == nil || written == "-" {
		return id, nil
	}
	if id := r.oidOf(v, written); id != 0 {
		return id, nil
	}
	return 0, sql.Errorf(pos, r.missing, "%s %q does not exist", r.what, written)
}

// written returns the name of an object, or the number if there is no such object.
func (r *reference) written(v *View, id int64) column.Value {
	return text(cmp.Or(r.nameOf(v, id), choose(id == 0, "-", strconv.FormatInt(id, 10))))
}

func (r *reference) toName(v *View, id *scalar.Expr) (*scalar.Expr, error) {
	return Function{Result: column.String, Call: func(args []column.Value) (column.Value, error) {
		return r.written(v, args[0].Word), nil
	}}.apply("name", id)
}

// bindLookup binds to_regclass and its like, which give null for an unknown name.
func (v *View) bindLookup(b *scalar.Binder, call *sql.Call, r *reference) (*scalar.Expr, error) {
	id, err := Function{Params: []column.Type{column.String}, Result: column.Long, Call: func(args []column.Value) (column.Value, error) {
		id := r.oidOf(v, args[0].Text)
		return column.Value{Type: column.Long, Word: id, Null: id == 0}, nil
	}}.Bind(b, call)
	if err != nil || !v.isShown(call) {
		return id, err
	}
	return r.toName(v, id)
}

func isProcedureCast(e sql.Expr) bool {
	cast, ok := e.(*sql.Cast)
	return ok && (cast.Type.Name == "regproc" || cast.Type.Name == "regprocedure")
}

var procedureReference = &reference{what: "function", missing: sql.UndefinedFunction, oidOf: func(v *View, written string) int64 {
	name, _, _ := strings.Cut(strings.TrimPrefix(unquoted(written), public.name+"."), "(")
	isNamed := func(p *procedure) bool { return sql.FoldCall(p.Name) == sql.FoldCall(name) }
	if p := first(v.procedures(), isNamed); p != nil {
		return p.oid
	}
	// The functions of types are not in pg_proc, but have oids.
	for _, t := range types {
		for _, job := range []string{"in", "out", "recv", "send"} {
			if t.function(job).Text == name {
				return v.all().freeOID("type:" + name)
			}
		}
	}
	return 0
}}

// bindProcedureEquality compares a column that names a function with a name or an oid.
func (v *View) bindProcedureEquality(b *scalar.Binder, e *sql.Binary) (*scalar.Expr, error) {
	left, err := b.Bind(e.Left)
	if err != nil {
		return nil, err
	}
	right, err := b.Bind(e.Right)
	switch {
	case err != nil:
	case left.Type.IsInteger():
		right, err = procedureReference.toOID(v, b, right)
	case right.Type.IsInteger():
		left, err = procedureReference.toOID(v, b, left)
	}
	if err != nil {
		return nil, err
	}
	return b.Apply(e.Pos, string(e.Op), left, right)
}

// bindProcedureName binds a cast to regproc. That is a name unless it is cast to oid, as are the catalog's columns of the type.
func (v *View) bindProcedureName(b *scalar.Binder, cast *sql.Cast) (*scalar.Expr, error) {
	operand, err := b.Bind(cast.X)
	if err != nil {
		return nil, err
	}
	return Function{Result: column.String, Call: func(args []column.Value) (column.Value, error) {
		if args[0].Type.IsInteger() {
			return column.StringOrNull(about(v.procedure(args[0].Word), func(p *procedure) string { return p.Name })), nil
		}
		return text(strings.TrimPrefix(args[0].String(), pgCatalog.name+".")), nil
	}}.apply("regproc", operand)
}
