package pgcatalog

// serverTables are the tables of pg_catalog that describe the server. Its one database
// and one role go by the names that the client logged in with.
func serverTables() []*table {
	user := func(v *View, add addRow) { add(text(v.client.User())) }
	return []*table{
		newTable(pgCatalog, "pg_namespace", namespaceTableOID, `*oid:oid *nspname:name nspowner:oid=10 *nspacl:texts`, func(v *View, add addRow) {
			for _, space := range namespaces {
				rights := v.accessList("UC", "U")
				rights.Null = space != public // or pg_dump would write grants for a schema that it leaves out
				add(oid(space.oid), text(space.name), rights)
			}
		}),
		newTable(pgCatalog, "pg_extension", extensionTableOID, `*oid:oid extname=freshet extowner:oid=10 extnamespace:oid=11
			extrelocatable:bool extversion=1 extconfig:oids extcondition:texts`, func(_ *View, add addRow) { add(oid(extensionOID)) }),
		newTable(pgCatalog, "pg_type", 1247, `*oid:oid *typname:name typnamespace:oid=11 typowner:oid=10 *typlen:int *typbyval:bool *typtype
			*typcategory typispreferred:bool typisdefined:bool=t typdelim=, typrelid:oid typsubscript:proc *typelem:oid *typarray:oid
			*typinput:proc *typoutput:proc *typreceive:proc *typsend:proc typmodin:proc typmodout:proc typanalyze:proc
			typalign=i typstorage=p typnotnull:bool
			typbasetype:oid typtypmod:int=-1 typndims:int typcollation:oid typdefaultbin typdefault typacl:texts`, fillTypes),
		newTable(pgCatalog, "pg_database", 1262, `*oid:oid *datname datdba:oid=10 encoding:int=6 datlocprovider=c datistemplate:bool
			datallowconn:bool=t datconnlimit:int=-1 datfrozenxid:oid datminmxid:oid dattablespace:oid=1663 datcollate=C datctype=C
			daticulocale datcollversion datacl:texts`, func(v *View, add addRow) { add(oid(databaseOID), text(v.client.Database())) }),
		newTable(pgCatalog, "pg_roles", 0, `*rolname rolsuper:bool rolinherit:bool=t rolcreaterole:bool rolcreatedb:bool rolcanlogin:bool=t
			rolreplication:bool rolconnlimit:int=-1 rolpassword=******** rolvaliduntil:time rolbypassrls:bool rolconfig:texts oid:oid=10`, user),
		newTable(pgCatalog, "pg_user", 0, `*usename usesysid:oid=10 usecreatedb:bool usesuper:bool userepl:bool usebypassrls:bool
			passwd=******** valuntil:time useconfig:texts`, user),
		newTable(pgCatalog, "pg_settings", 0, `*name *setting unit category short_desc extra_desc context=user vartype=string source=session
			min_val max_val enumvals:texts boot_val reset_val sourcefile sourceline:int=null pending_restart:bool`, func(v *View, add addRow) {
			for name, value := range v.client.Settings() {
				add(text(name), text(value))
			}
		}),
		newTable(pgCatalog, "pg_am", 2601, `*oid:oid *amname amhandler:proc *amtype`, func(_ *View, add addRow) {
			add(oid(heapOID), text("heap"), text("t"))
			add(oid(btreeOID), text("btree"), text("i"))
			add(oid(hashOID), text("hash"), text("i"))
		}),
		newTable(pgCatalog, "pg_language", 2612, `*oid:oid lanname=internal lanowner:oid=10 lanispl:bool lanpltrusted:bool lanplcallfoid:oid
			laninline:oid lanvalidator:oid lanacl:texts`, func(_ *View, add addRow) { add(oid(languageOID)) }),
		newTable(pgCatalog, "pg_tablespace", 1213, `*oid:oid spcname=pg_default spcowner:oid=10 spcacl:texts spcoptions:texts`,
			func(_ *View, add addRow) { add(oid(tablespaceOID)) }),
	}
}
