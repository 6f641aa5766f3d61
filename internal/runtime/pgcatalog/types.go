package pgcatalog

import (
	"cmp"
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

// types has those that the protocol carries, their arrays, and record.
var types = func() []*pgType {
	list := []*pgType{{oid: recordOID, name: "record", sqlName: "record", size: -1}}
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

func fillTypes(_ *View, add addRow) {
	for _, t := range types {
		// Drivers tell an array by the name of its input function.
		prefix := choose(t.element != 0, "array_", t.name)
		add(oid(t.oid), text(t.name), integer(t.size), boolean(t.size > 0 && t.size <= 8), text(choose(t.oid == recordOID, "p", "b")),
			text(t.category()), oid(t.element), oid(t.array), text(prefix+"in"),
			text(prefix+"out"), text(prefix+"recv"), text(prefix+"send"))
	}
}
