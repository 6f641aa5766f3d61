package pgcatalog

import (
	"iter"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/sql"
)

// relationTables are the tables of pg_catalog that describe what has been defined.
func relationTables() []*table {
	return []*table{
		newTable(pgCatalog, "pg_class", classTableOID, `*oid:oid *relname:name *relnamespace:oid reltype:oid reloftype:oid relowner:oid=10
			*relam:oid relfilenode:oid reltablespace:oid relpages:int reltuples:real=-1 relallvisible:int reltoastrelid:oid
			*relhasindex:bool relisshared:bool relpersistence=p *relkind *relnatts:int *relchecks:int relhasrules:bool relhastriggers:bool
			relhassubclass:bool relrowsecurity:bool relforcerowsecurity:bool relispopulated:bool=t *relreplident relispartition:bool
			relrewrite:oid relfrozenxid:oid relminmxid:oid relacl:texts reloptions:texts relpartbound`, fillClasses),
		newTable(pgCatalog, "pg_attribute", 1249, `*attrelid:oid *attname:name *atttypid:oid attstattarget:int=-1 *attlen:int *attnum:int
			*attndims:int attcacheoff:int=-1 *atttypmod:int attbyval:bool attalign=i attstorage=p attcompression= *attnotnull:bool
			*atthasdef:bool atthasmissing:bool *attidentity attgenerated= attisdropped:bool attislocal:bool=t attinhcount:int
			attcollation:oid attacl:texts attoptions:texts attfdwoptions:texts attmissingval:texts`, fillAttributes),
		newTable(pgCatalog, "pg_attrdef", 2604, `*oid:oid *adrelid:oid *adnum:int *adbin`, fillDefaults),
		newTable(pgCatalog, "pg_index", 2610, `*indexrelid:oid *indrelid:oid *indnatts:int *indnkeyatts:int *indisunique:bool
			indnullsnotdistinct:bool *indisprimary:bool indisexclusion:bool indimmediate:bool=t indisclustered:bool indisvalid:bool=t
			indcheckxmin:bool indisready:bool=t indislive:bool=t indisreplident:bool *indkey:vector *indcollation:vector
			*indclass:vector *indoption:vector indexprs indpred`, fillIndexes),
		newTable(pgCatalog, "pg_constraint", 2606, `*oid:oid *conname:name *connamespace:oid *contype condeferrable:bool condeferred:bool
			convalidated:bool=t *conrelid:oid contypid:oid *conindid:oid conparentid:oid confrelid:oid confupdtype= confdeltype=
			confmatchtype= conislocal:bool=t coninhcount:int *connoinherit:bool *conkey:ints confkey:ints conpfeqop:oids
			conppeqop:oids conffeqop:oids confdelsetcols:ints conexclop:oids conbin`, fillConstraints),
		newTable(pgCatalog, "pg_proc", procTableOID, `*oid:oid *proname:name *pronamespace:oid proowner:oid=10 prolang:oid=12 procost:real=1
			prorows:real provariadic:oid prosupport:proc *prokind prosecdef:bool proleakproof:bool proisstrict:bool proretset:bool
			provolatile=v proparallel=s *pronargs:int pronargdefaults:int *prorettype:oid *proargtypes:vector proallargtypes:oids
			proargmodes:texts *proargnames:texts proargdefaults protrftypes:oids *prosrc probin prosqlbody proconfig:texts
			proacl:texts`, fillProcedures),
		newTable(pgCatalog, "pg_description", 2609, `*objoid:oid *classoid:oid objsubid:int *description`, fillDescriptions),
		newTable(pgCatalog, "pg_depend", 2608, `*classid:oid *objid:oid objsubid:int refclassid:oid=3079 refobjid:oid=13002
			refobjsubid:int *deptype`, fillDependencies),
		newTable(pgCatalog, "pg_tables", 0, `*schemaname:name *tablename:name *tableowner tablespace *hasindexes:bool hasrules:bool
			hastriggers:bool rowsecurity:bool`, func(v *View, add addRow) {
			for c := range v.classes(tableClass) {
				add(text(c.space.name), text(c.name), text(v.client.User()), boolean(len(c.indexes) > 0))
			}
		}),
		newTable(pgCatalog, "pg_views", 0, `*schemaname:name *viewname:name *viewowner *definition`, func(v *View, add addRow) {
			for c := range v.classes(viewClass) {
				add(text(c.space.name), text(c.name), text(v.client.User()), column.StringOrNull(c.definition()))
			}
		}),
		newTable(pgCatalog, "pg_matviews", 0, `*schemaname:name *matviewname:name *matviewowner tablespace *hasindexes:bool
			*ispopulated:bool *definition`, func(v *View, add addRow) {
			for c := range v.classes(matClass) {
				add(text(c.space.name), text(c.name), text(v.client.User()), boolean(len(c.indexes) > 0), boolean(true), text(c.definition()))
			}
		}),
		newTable(pgCatalog, "pg_indexes", 0, `*schemaname:name *tablename:name *indexname:name tablespace *indexdef`, func(v *View, add addRow) {
			for c := range v.classes(indexClass) {
				add(text(c.space.name), text(c.table.name), text(c.name), text(c.indexDefinition()))
			}
		}),
	}
}

func (v *View) classesWhere(keep func(*class) bool) iter.Seq[*class] {
	return func(yield func(*class) bool) {
		for _, c := range v.all().classes {
			if keep(c) && !yield(c) {
				return
			}
		}
	}
}

func (v *View) classes(kind string) iter.Seq[*class] {
	return v.classesWhere(func(c *class) bool { return c.kind == kind })
}

func (v *View) relations() iter.Seq[*class] {
	return v.classesWhere(func(c *class) bool { return c.kind != indexClass })
}

func (v *View) keys() iter.Seq[*class] {
	return v.classesWhere(func(c *class) bool { return c.isKey() })
}

func fillClasses(v *View, add addRow) {
	for _, c := range v.all().classes {
		checks := 0
		if c.relation != nil {
			checks = len(c.relation.Checks)
		}
		add(oid(c.oid), text(c.name), oid(c.space.oid), oid(c.accessMethod()), boolean(len(c.indexes) > 0), text(c.kind),
			integer(len(c.schema)), integer(checks), text(choose(c.kind == tableClass && c.relation != nil, "d", "n")))
	}
}

func fillAttributes(v *View, add addRow) {
	for _, c := range v.all().classes {
		for i, field := range c.schema {
			t := typeOf(field.Type)
			add(oid(c.oid), text(field.Name), oid(t.oid), integer(t.size), integer(i+1), integer(choose(t.element != 0, 1, 0)),
				integer(int(pgvalue.Modifier(field.Type))), boolean(c.isNotNull(i)), boolean(c.defaultOf(i) != ""), text(c.identityOf(i)))
		}
	}
}

func fillDefaults(v *View, add addRow) {
	for c := range v.classes(tableClass) {
		for i := range c.schema {
			if written := c.defaultOf(i); written != "" {
				id := v.all().freeOID(classKey(c.space, c.name) + "." + sql.Fold(c.schema[i].Name))
				add(oid(id), oid(c.oid), integer(i+1), text(written))
			}
		}
	}
}

func fillIndexes(v *View, add addRow) {
	for c := range v.classes(indexClass) {
		count := integer(len(c.columns))
		zeros := column.ArrayValue(column.Int, mapped(c.columns, func(int) column.Value { return integer(0) })...)
		add(oid(c.oid), oid(c.table.oid), count, count, boolean(c.isKey()), boolean(c.constraint == primaryKey),
			c.columnNumbers(), zeros, zeros, zeros)
	}
}

func fillConstraints(v *View, add addRow) {
	for c := range v.keys() {
		add(oid(c.oid), text(c.name), oid(c.space.oid), text(choose(c.constraint == primaryKey, "p", "u")),
			oid(c.table.oid), oid(c.oid), boolean(true), c.columnNumbers())
	}
	for _, c := range v.all().checks() {
		reads := &class{columns: c.columns}
		add(oid(c.oid), text(c.name), oid(c.owner.space.oid), text("c"), oid(c.owner.oid), oid(0), boolean(false), reads.columnNumbers())
	}
}

func fillProcedures(v *View, add addRow) {
	for _, p := range v.procedures() {
		var params column.Schema
		result, source := int64(recordOID), p.Signature
		if p.user != nil {
			params, source = p.user.Params, p.Help
			if len(p.user.Results) == 1 {
				result = typeOf(p.user.Results[0].Type).oid
			}
		}
		paramTypes := mapped(params, func(f column.Field) column.Value { return integer(int(typeOf(f.Type).oid)) })
		paramNames := mapped(params, func(f column.Field) column.Value { return text(f.Name) })
		add(oid(p.oid), text(p.Name), oid(p.space.oid), text(p.kind()), integer(len(params)), oid(result),
			column.ArrayValue(column.Int, paramTypes...), column.ArrayValue(column.String, paramNames...), text(source))
	}
}

// fillDependencies ties what only Freshet can have to the extension freshet, so that pg_dump leaves it out.
func fillDependencies(v *View, add addRow) {
	member, internal := text("e"), text("i")
	add(oid(namespaceTableOID), oid(system.oid), member)
	for c := range v.relations() {
		if c.relation != nil && !c.isWritable() {
			add(oid(classTableOID), oid(c.oid), member)
		}
	}
	for _, p := range v.procedures() {
		// pgcli completes no member of an extension, but pg_dump leaves out an aggregate only if it is one.
		if p.user != nil {
			add(oid(procTableOID), oid(p.oid), choose(p.user.Aggregate, member, internal))
		}
	}
}

func fillDescriptions(v *View, add addRow) {
	add(oid(public.oid), oid(namespaceTableOID), text("standard public schema"))
	for c := range v.classesWhere(func(c *class) bool { return c.relation != nil }) {
		add(oid(c.oid), oid(classTableOID), text(c.description()))
	}
	for _, p := range v.procedures() {
		add(oid(p.oid), oid(procTableOID), text(p.Help))
	}
}
