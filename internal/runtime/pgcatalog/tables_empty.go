package pgcatalog

// emptyTables are those of pg_catalog for things that Freshet does not have, but tools ask about.
func emptyTables() []*table {
	empty := func(name string, id int64, columns string) *table { return newTable(pgCatalog, name, id, columns, nil) }
	return []*table{
		empty("pg_aggregate", 2600, `aggfnoid:proc aggkind aggnumdirectargs:int aggtransfn:proc aggfinalfn:proc aggcombinefn:proc
			aggserialfn:proc aggdeserialfn:proc aggmtransfn:proc aggminvtransfn:proc aggmfinalfn:proc aggfinalextra:bool
			aggmfinalextra:bool aggfinalmodify aggmfinalmodify aggsortop:oid aggtranstype:oid aggtransspace:int aggmtranstype:oid
			aggmtransspace:int agginitval aggminitval`),
		empty("pg_amop", 2602, `oid:oid amopfamily:oid amoplefttype:oid amoprighttype:oid amopstrategy:int amoppurpose amopopr:oid
			amopmethod:oid amopsortfamily:oid`),
		empty("pg_amproc", 2603, `oid:oid amprocfamily:oid amproclefttype:oid amprocrighttype:oid amprocnum:int amproc:proc`),
		empty("pg_auth_members", 1261, `roleid:oid member:oid grantor:oid admin_option:bool`),
		empty("pg_cast", 2605, `oid:oid castsource:oid casttarget:oid castfunc:oid castcontext castmethod`),
		empty("pg_collation", 3456, `oid:oid collname collnamespace:oid collowner:oid collprovider collisdeterministic:bool
			collencoding:int collcollate collctype colliculocale collversion`),
		empty("pg_conversion", 2607, `oid:oid conname connamespace:oid conowner:oid conforencoding:int contoencoding:int
			conproc:proc condefault:bool`),
		empty("pg_db_role_setting", 2964, `setdatabase:oid setrole:oid setconfig:texts`),
		empty("pg_default_acl", 826, `oid:oid defaclrole:oid defaclnamespace:oid defaclobjtype defaclacl:texts`),
		empty("pg_enum", 3501, `oid:oid enumtypid:oid enumsortorder:real enumlabel`),
		empty("pg_event_trigger", 3466, `oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled evttags:texts`),
		empty("pg_foreign_data_wrapper", 2328, `oid:oid fdwname fdwowner:oid fdwhandler:oid fdwvalidator:oid fdwacl:texts
			fdwoptions:texts`),
		empty("pg_foreign_server", 1417, `oid:oid srvname srvowner:oid srvfdw:oid srvtype srvversion srvacl:texts
			srvoptions:texts`),
		empty("pg_foreign_table", 3118, `ftrelid:oid ftserver:oid ftoptions:texts`),
		empty("pg_inherits", 2611, `inhrelid:oid inhparent:oid inhseqno:int inhdetachpending:bool`),
		empty("pg_init_privs", 3394, `objoid:oid classoid:oid objsubid:int privtype initprivs:texts`),
		empty("pg_largeobject", 2613, `loid:oid pageno:int data`),
		empty("pg_largeobject_metadata", 2995, `oid:oid lomowner:oid lomacl:texts`),
		empty("pg_opclass", 2616, `oid:oid opcmethod:oid opcname opcnamespace:oid opcowner:oid opcfamily:oid opcintype:oid
			opcdefault:bool opckeytype:oid`),
		empty("pg_operator", 2617, `oid:oid oprname oprnamespace:oid oprowner:oid oprkind oprcanmerge:bool oprcanhash:bool
			oprleft:oid oprright:oid oprresult:oid oprcom:oid oprnegate:oid oprcode:proc oprrest:proc oprjoin:proc`),
		empty("pg_opfamily", 2753, `oid:oid opfmethod:oid opfname opfnamespace:oid opfowner:oid`),
		empty("pg_parameter_acl", 6243, `oid:oid parname paracl:texts`),
		empty("pg_partitioned_table", 3350, `partrelid:oid partstrat partnatts:int partdefid:oid partattrs:vector partclass:vector
			partcollation:vector partexprs`),
		empty("pg_policies", 0, `schemaname tablename policyname permissive roles:texts cmd qual with_check`),
		empty("pg_policy", 3256, `oid:oid polname polrelid:oid polcmd polpermissive:bool polroles:oids polqual polwithcheck`),
		empty("pg_prepared_xacts", 0, `transaction:oid gid prepared:time owner database`),
		empty("pg_publication", 6104, `oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool
			pubtruncate:bool pubviaroot:bool`),
		empty("pg_publication_namespace", 6237, `oid:oid pnpubid:oid pnnspid:oid`),
		empty("pg_publication_rel", 6106, `oid:oid prpubid:oid prrelid:oid prqual prattrs:vector`),
		empty("pg_publication_tables", 0, `pubname schemaname tablename attnames:texts rowfilter`),
		empty("pg_range", 3541, `rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical
			rngsubdiff`),
		empty("pg_replication_origin", 6000, `roident:oid roname`),
		empty("pg_replication_slots", 0, `slot_name plugin slot_type datoid:oid database temporary:bool active:bool active_pid:int
			xmin:oid catalog_xmin:oid restart_lsn confirmed_flush_lsn wal_status safe_wal_size:oid two_phase:bool`),
		empty("pg_rewrite", 2618, `oid:oid rulename ev_class:oid ev_type ev_enabled is_instead:bool ev_qual ev_action`),
		empty("pg_rules", 0, `schemaname tablename rulename definition`),
		empty("pg_seclabel", 3596, `objoid:oid classoid:oid objsubid:int provider label`),
		empty("pg_seclabels", 0, `objoid:oid classoid:oid objsubid:int objtype objnamespace:oid objname provider label`),
		empty("pg_sequence", 2224, `seqrelid:oid seqtypid:oid seqstart:oid seqincrement:oid seqmax:oid seqmin:oid seqcache:oid
			seqcycle:bool`),
		empty("pg_sequences", 0, `schemaname sequencename sequenceowner data_type start_value:oid min_value:oid max_value:oid
			increment_by:oid cycle:bool cache_size:oid last_value:oid`),
		empty("pg_shdepend", 1214, `dbid:oid classid:oid objid:oid objsubid:int refclassid:oid refobjid:oid deptype`),
		empty("pg_shdescription", 2396, `objoid:oid classoid:oid description`),
		empty("pg_shseclabel", 3592, `objoid:oid classoid:oid provider label`),
		empty("pg_stat_replication", 0, `pid:int usesysid:oid usename application_name client_addr client_hostname client_port:int
			backend_start:time backend_xmin:oid state sent_lsn write_lsn flush_lsn replay_lsn write_lag flush_lag replay_lag
			sync_priority:int sync_state reply_time:time`),
		empty("pg_stat_user_functions", 0, `funcid:oid schemaname funcname calls:oid total_time:real self_time:real`),
		empty("pg_statistic_ext", 3381, `oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxstattarget:int stxkeys:vector
			stxkind:texts stxexprs`),
		empty("pg_stats", 0, `schemaname tablename attname inherited:bool null_frac:real avg_width:int n_distinct:real
			most_common_vals most_common_freqs:texts histogram_bounds correlation:real most_common_elems most_common_elem_freqs:texts
			elem_count_histogram:texts`),
		empty("pg_subscription", 6100, `oid:oid subdbid:oid subskiplsn subname subowner:oid subenabled:bool subbinary:bool
			substream:bool subtwophasestate subdisableonerr:bool subconninfo subslotname subsynccommit subpublications:texts`),
		empty("pg_subscription_rel", 6102, `srsubid:oid srrelid:oid srsubstate srsublsn`),
		empty("pg_transform", 3576, `oid:oid trftype:oid trflang:oid trffromsql:proc trftosql:proc`),
		empty("pg_trigger", 2620, `oid:oid tgrelid:oid tgparentid:oid tgname tgfoid:oid tgtype:int tgenabled tgisinternal:bool
			tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool tginitdeferred:bool tgnargs:int tgattr:vector tgargs
			tgqual tgoldtable tgnewtable`),
		empty("pg_ts_config", 3602, `oid:oid cfgname cfgnamespace:oid cfgowner:oid cfgparser:oid`),
		empty("pg_ts_config_map", 3603, `mapcfg:oid maptokentype:int mapseqno:int mapdict:oid`),
		empty("pg_ts_dict", 3600, `oid:oid dictname dictnamespace:oid dictowner:oid dicttemplate:oid dictinitoption`),
		empty("pg_ts_parser", 3601, `oid:oid prsname prsnamespace:oid prsstart:proc prstoken:proc prsend:proc prsheadline:proc
			prslextype:proc`),
		empty("pg_ts_template", 3764, `oid:oid tmplname tmplnamespace:oid tmplinit:proc tmpllexize:proc`),
		empty("pg_user_mapping", 1418, `oid:oid umuser:oid umserver:oid umoptions:texts`),
		empty("pg_user_mappings", 0, `umid:oid srvid:oid srvname umuser:oid usename umoptions:texts`),
	}
}
