package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// pgType is a row of pg_type.
type pgType struct {
	oid, array, element int64
	name, sqlName       string
	size                int
	holder              column.Type
}

const (
	recordOID = 2249
	// nameSize is the typlen of name, from which JDBC learns how long a name can be.
	nameSize = 64
)

// types has those that the protocol carries, their arrays, and the pseudo-types that tools name.
var types = func() []*pgType {
	list := []*pgType{
		{oid: recordOID, name: "record", sqlName: "record", size: -1},
		{oid: 2278, name: "void", sqlName: "void", size: 4},
		{oid: 2279, name: "trigger", sqlName: "trigger", size: 4},
		{oid: 3838, name: "event_trigger", sqlName: "event_trigger", size: 4},
	}
	for _, w := range pgvalue.Types() {
		t := &pgType{
			oid: int64(w.OID), array: int64(w.Array), name: w.Name, sqlName: cmp.Or(w.SQLName, w.Name),
			size: choose(w.Name == "name", nameSize, int(w.Size)), holder: w.Holder,
		}
		list = append(list, t, &pgType{
			oid: t.array, element: t.oid, name: "_" + t.name, sqlName: t.sqlName + "[]", size: -1, holder: column.ArrayOf(t.holder),
		})
	}
	return list
}()

func typeByOID(id int64) *pgType { return first(types, func(t *pgType) bool { return t.oid == id }) }

// typeOf returns the type that a column is sent as.
func typeOf(t column.Type) *pgType {
	id, _ := pgvalue.Describe(t)
	return typeByOID(int64(id))
}

// typeNamed takes PostgreSQL's names and Freshet's.
func typeNamed(written string) *pgType {
	written = strings.TrimPrefix(sql.Fold(unquoted(written)), pgCatalog.name+".")
	for _, t := range types {
		if t.name == written || t.sqlName == written {
			return t
		}
	}
	name, isArray := strings.CutSuffix(written, "[]")
	if t, err := scalar.ResolveType(sql.TypeName{Name: name, Array: isArray}); err == nil {
		return typeOf(t)
	}
	return nil
}

// category returns the value of typcategory.
func (t *pgType) category() string {
	switch h := t.holder; {
	case h == column.Unknown:
		return "P"
	case h.IsArray():
		return "A"
	case h.IsNumber():
		return "N"
	case h.IsTemporal():
		return "D"
	}
	return cmp.Or(map[column.Type]string{column.Bool: "B", column.String: "S", column.Interval: "T"}[t.holder], "U")
}

// oldTypes are those whose functions have no underscore in their names, as in int4recv.
var oldTypes = strings.Fields("bool bpchar bytea char float4 float8 int2 int4 int8 name oid text varchar")

// function returns the name of the type's function for a job: in, out, recv or send. Drivers pick their decoders by it.
func (t *pgType) function(job string) column.Value {
	switch {
	case t.element != 0:
		return text("array_" + job)
	case slices.Contains(oldTypes, t.name):
		return text(t.name + job)
	case strings.HasSuffix(t.name, "trigger") && (job == "recv" || job == "send"):
		return text("-")
	}
	return text(t.name + "_" + job)
}

func fillTypes(_ *View, add addRow) {
	for _, t := range types {
		isPseudo := t.holder == column.Unknown
		add(oid(t.oid), text(t.name), integer(t.size), boolean(t.size > 0 && t.size <= 8), text(choose(isPseudo, "p", "b")),
			text(t.category()), oid(t.element), oid(t.array), t.function("in"), t.function("out"), t.function("recv"), t.function("send"))
	}
}

// formatType spells a type, given its OID and perhaps its typmod.
func formatType(_ *View, args []column.Value) column.Value {
	name := cmp.Or(typeName(args[0].Word), "???")
	if len(args) < 2 || args[1].Null {
		return text(name)
	}
	plain := strings.TrimSuffix(name, "[]")
	return text(plain + pgvalue.SpellModifier(plain, args[1].Word) + name[len(plain):])
}
