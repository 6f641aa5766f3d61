package pgcatalog

import (
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The oids of what there is only one of. Those from firstFreeOID on come from names.
const (
	databaseOID       = 5
	roleOID           = 10
	heapOID           = 2
	btreeOID          = 403
	hashOID           = 405
	languageOID       = 12
	tablespaceOID     = 1663
	procTableOID      = 1255
	classTableOID     = 1259
	namespaceTableOID = 2615
	extensionTableOID = 3079
	// extensionOID is below firstFreeOID, which tells pg_dump that the extension is built in.
	extensionOID = 13002
	firstFreeOID = 16384
)

type namespace struct {
	oid  int64
	name string
	// searched says that its objects can be named without it.
	searched bool
}

var (
	pgCatalog   = &namespace{11, "pg_catalog", true}
	public      = &namespace{2200, "public", true}
	information = &namespace{13000, "information_schema", false}
	system      = &namespace{13001, "freshet", false}
	namespaces  = []*namespace{pgCatalog, public, information, system}
)

// The values of relkind.
const (
	tableClass = "r"
	viewClass  = "v"
	matClass   = "m" // a materialized view
	indexClass = "i"
)

// class is a row of pg_class: a relation or an index.
type class struct {
	oid    int64
	space  *namespace
	name   string
	kind   string
	schema column.Schema

	relation *catalog.Relation // nil for an index and for the tables of this package
	indexes  []*class

	// Only an index has these. A key's constraint has the oid of its index.
	table   *class
	columns []int
	// constraint is PRIMARY KEY, UNIQUE or empty.
	constraint string
}

const (
	primaryKey = "PRIMARY KEY"
	uniqueKey  = "UNIQUE"
)

func (c *class) isKey() bool { return c.constraint != "" }

// check is a check constraint.
type check struct {
	oid       int64
	owner     *class
	name      string
	condition sql.Expr
	columns   []int
}

func (c check) definition() string { return "CHECK ((" + sql.FormatForPostgres(c.condition) + "))" }

// checks lists those of all tables.
func (o *objects) checks() []check {
	var all []check
	for _, c := range o.classes {
		if c.relation == nil {
			continue
		}
		for _, own := range c.relation.Checks {
			id := o.freeOID(classKey(c.space, c.name) + " " + sql.Fold(own.Name))
			all = append(all, check{id, c, own.Name, own.Written, own.Condition.Columns()})
		}
	}
	return all
}

func (v *View) constraintDefinition(id int64) string {
	if c := v.class(id); c != nil && c.isKey() {
		return c.constraint + " " + c.columnList()
	}
	for _, c := range v.all().checks() {
		if c.oid == id {
			return c.definition()
		}
	}
	return ""
}

// objects is everything that has an oid, as one statement sees it. No two have the same oid.
type objects struct {
	classes     []*class
	classByOID  map[int64]*class
	classByName map[string]*class // folded, with the schema

	procedures     []*procedure // nil until they are asked for
	procedureByOID map[int64]*procedure
}

// all returns the objects, which it lists on its first call.
func (v *View) all() *objects {
	if v.objects != nil {
		return v.objects
	}
	o := &objects{classByOID: map[int64]*class{}, classByName: map[string]*class{}, procedureByOID: map[int64]*procedure{}}
	for _, t := range allTables() {
		o.add(&class{oid: t.oid, space: t.space, name: t.name, kind: choose(t.oid == 0, viewClass, tableClass),
			schema: t.schema[:len(t.schema)-t.systemColumns]})
	}
	for _, r := range v.catalog.Relations() {
		o.add(classOf(r))
	}
	for _, c := range o.classes { // after the relations, which have the first right to a name
		if c.relation == nil {
			continue
		}
		if len(c.relation.PrimaryKey) > 0 {
			o.addIndex(c, c.relation.PrimaryKey, c.name+"_pkey", primaryKey)
		}
		for _, unique := range c.relation.Unique {
			o.addIndex(c, unique.Columns, unique.Name, uniqueKey)
		}
		for _, columns := range c.relation.Indexes {
			o.addIndex(c, columns, c.name+"_"+strings.Join(c.schema.Pick(columns).Names(), "_")+"_idx", "")
		}
	}
	v.objects = o
	return o
}

// classOf shows as a table what takes inserts, and as a view what the engine works out.
func classOf(r *catalog.Relation) *class {
	c := &class{space: public, name: r.Name, kind: viewClass, schema: r.Schema, relation: r}
	if name, ok := strings.CutPrefix(r.Name, system.name+"."); ok && r.IsBuiltIn() {
		c.space, c.name = system, name
	}
	if r.Kind == catalog.Stream || r.Kind == catalog.Table {
		c.kind = tableClass
	}
	if r.Kind == catalog.MaterializedView {
		c.kind = matClass
	}
	return c
}

func classKey(space *namespace, name string) string { return space.name + "." + sql.Fold(name) }

func (o *objects) add(c *class) {
	key := classKey(c.space, c.name)
	if c.oid == 0 {
		c.oid = o.freeOID(key)
	}
	o.classes = append(o.classes, c)
	o.classByOID[c.oid] = c
	o.classByName[key] = c
}

func (o *objects) addIndex(table *class, columns []int, name, constraint string) {
	index := &class{space: table.space, kind: indexClass, table: table, columns: columns, name: name, constraint: constraint}
	index.schema = mapped(columns, func(i int) column.Field { return table.schema[i] })
	for o.classByName[classKey(index.space, index.name)] != nil {
		index.name += "1"
	}
	o.add(index)
	table.indexes = append(table.indexes, index)
}

// freeOID hashes a name into 31 bits, since some drivers read oids as signed. Of two
// names with one hash, the later one takes the next number.
func (o *objects) freeOID(key string) int64 {
	const span = math.MaxInt32 - firstFreeOID
	for hash := int64(crc32.ChecksumIEEE([]byte(key))); ; hash++ {
		if id := firstFreeOID + hash%span; o.classByOID[id] == nil && o.procedureByOID[id] == nil {
			return id
		}
	}
}

func (v *View) class(id int64) *class { return v.all().classByOID[id] }

// classNamed finds a relation by a name as it is written in a statement.
func (v *View) classNamed(written string) *class {
	written = sql.Fold(unquoted(written))
	for _, prefix := range []string{"", public.name + ".", pgCatalog.name + "."} {
		if c := v.all().classByName[prefix+written]; c != nil {
			return c
		}
	}
	return nil
}

var (
	plainName    = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	quoteRemover = strings.NewReplacer(`""`, `"`, `"`, ``)
)

func unquoted(name string) string { return quoteRemover.Replace(strings.TrimSpace(name)) }

// quoted leaves capitals bare, since names match in any letter case.
func quoted(name string) string {
	if plainName.MatchString(name) && !sql.IsReserved(name) {
		return name
	}
	return sql.QuoteName(name)
}

// exact quotes a name wherever PostgreSQL would, for text that may be run there.
func exact(name string) string {
	if name != sql.Fold(name) || postgresReserved[name] {
		return sql.QuoteName(name)
	}
	return quoted(name)
}

// postgresReserved has the words that PostgreSQL reserves and Freshet does not.
var postgresReserved = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`analyse analyze array asymmetric authorization binary both cast check collate
		collation column concurrently constraint create cross current_catalog current_date current_role current_schema
		current_time current_timestamp current_user default deferrable do false foreign freeze full grant ilike initially
		inner is isnull lateral leading left like localtime localtimestamp natural notnull null only outer overlaps placing
		primary references right session_user similar some symmetric table tablesample to trailing true unique user
		variadic verbose window`) {
		words[word] = true
	}
	return words
}()

func (c *class) fullName() string { return c.space.name + "." + quoted(c.name) }

func (c *class) shortName() string { return choose(c.space.searched, quoted(c.name), c.fullName()) }

func (c *class) isNotNull(i int) bool {
	r := c.relation
	return r != nil && (i < len(r.NotNull) && r.NotNull[i] || slices.Contains(r.PrimaryKey, i))
}

// defaultOf returns the text of a column's default, or "".
func (c *class) defaultOf(i int) string {
	if r := c.relation; r != nil && i < len(r.Defaults) && r.Defaults[i] != nil {
		return sql.FormatForPostgres(r.Defaults[i])
	}
	return ""
}

// identityOf returns the value of attidentity: "a" for always, "d" for by default, or "".
func (c *class) identityOf(i int) string {
	if c.relation != nil {
		for _, serial := range c.relation.Serials {
			if serial.Column == i {
				return choose(serial.Always, "a", "d")
			}
		}
	}
	return ""
}

// description says what a relation is in Freshet's terms.
func (c *class) description() string {
	if c.relation == nil {
		return ""
	}
	return string(c.relation.Kind)
}

func (c *class) definition() string {
	if c.relation == nil {
		return ""
	}
	if view, ok := c.relation.Definition.Statement.(*sql.CreateView); ok {
		return sql.Print(view.Query) + ";"
	}
	return c.relation.Definition.Text
}

func (c *class) columnList() string {
	return "(" + strings.Join(mapped(c.schema, func(f column.Field) string { return exact(f.Name) }), ", ") + ")"
}

func (c *class) indexDefinition() string {
	create := choose(c.isKey(), "CREATE UNIQUE INDEX ", "CREATE INDEX ")
	method := choose(c.accessMethod() == btreeOID, "btree", "hash")
	return create + exact(c.name) + " ON " + c.space.name + "." + exact(c.table.name) + " USING " + method + " " + c.columnList()
}

// accessMethod returns the value of relam. Every index is a hash table, but PostgreSQL
// could not restore one with several columns under that name.
func (c *class) accessMethod() int64 {
	switch {
	case c.kind == tableClass || c.kind == matClass:
		return heapOID
	case c.kind != indexClass:
		return 0
	case len(c.columns) > 1 && !c.isKey():
		return btreeOID
	}
	return hashOID
}

// columnNumbers returns the columns of an index, counted from 1.
func (c *class) columnNumbers() column.Value {
	return column.ArrayValue(column.Int, mapped(c.columns, func(i int) column.Value { return integer(i + 1) })...)
}
