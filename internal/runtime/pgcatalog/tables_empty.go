package pgcatalog

// emptyTables are those of pg_catalog for things that Freshet does not have, but tools ask about.
func emptyTables() []*table {
	empty := func(name string, id int64, columns string) *table { return newTable(pgCatalog, name, id, columns, nil) }
	return []*table{
		empty("pg_auth_members", 1261, `roleid:oid member:oid grantor:oid admin_option:bool`),
		empty("pg_collation", 3456, `oid:oid collname collnamespace:oid collowner:oid collprovider collisdeterministic:bool
			collencoding:int collcollate collctype colliculocale collversion`),
		empty("pg_db_role_setting", 2964, `setdatabase:oid setrole:oid setconfig:texts`),
		empty("pg_default_acl", 826, `oid:oid defaclrole:oid defaclnamespace:oid defaclobjtype defaclacl:texts`),
		empty("pg_depend", 2608, `classid:oid objid:oid objsubid:int refclassid:oid refobjid:oid refobjsubid:int deptype`),
		empty("pg_enum", 3501, `oid:oid enumtypid:oid enumsortorder:real enumlabel`),
		empty("pg_event_trigger", 3466, `oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled evttags:texts`),
		empty("pg_extension", 3079, `oid:oid extname extowner:oid extnamespace:oid extrelocatable:bool extversion extconfig:oids
			extcondition:texts`),
		empty("pg_foreign_server", 1417, `oid:oid srvname srvowner:oid srvfdw:oid srvtype srvversion srvacl:texts srvoptions:texts`),
		empty("pg_foreign_table", 3118, `ftrelid:oid ftserver:oid ftoptions:texts`),
		empty("pg_inherits", 2611, `inhrelid:oid inhparent:oid inhseqno:int inhdetachpending:bool`),
		empty("pg_matviews", 0, `schemaname matviewname matviewowner tablespace hasindexes:bool ispopulated:bool definition`),
		empty("pg_opclass", 2616, `oid:oid opcmethod:oid opcname opcnamespace:oid opcowner:oid opcfamily:oid opcintype:oid
			opcdefault:bool opckeytype:oid`),
		empty("pg_partitioned_table", 3350, `partrelid:oid partstrat partnatts:int partdefid:oid partattrs:vector partclass:vector
			partcollation:vector partexprs`),
		empty("pg_policy", 3256, `oid:oid polname polrelid:oid polcmd polpermissive:bool polroles:oids polqual polwithcheck`),
		empty("pg_publication", 6104, `oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool
			pubtruncate:bool pubviaroot:bool`),
		empty("pg_publication_namespace", 6237, `oid:oid pnpubid:oid pnnspid:oid`),
		empty("pg_publication_rel", 6106, `oid:oid prpubid:oid prrelid:oid prqual prattrs:vector`),
		empty("pg_range", 3541, `rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical
			rngsubdiff`),
		empty("pg_rewrite", 2618, `oid:oid rulename ev_class:oid ev_type ev_enabled is_instead:bool ev_qual ev_action`),
		empty("pg_sequence", 2224, `seqrelid:oid seqtypid:oid seqstart:oid seqincrement:oid seqmax:oid seqmin:oid seqcache:oid
			seqcycle:bool`),
		empty("pg_shdescription", 2396, `objoid:oid classoid:oid description`),
		empty("pg_statistic_ext", 3381, `oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxstattarget:int stxkeys:vector
			stxkind:texts stxexprs`),
		empty("pg_trigger", 2620, `oid:oid tgrelid:oid tgparentid:oid tgname tgfoid:oid tgtype:int tgenabled tgisinternal:bool
			tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool tginitdeferred:bool tgnargs:int tgattr:vector tgargs
			tgqual tgoldtable tgnewtable`),
	}
}
