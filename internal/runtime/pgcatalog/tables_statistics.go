package pgcatalog

import (
	"net/netip"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Connection is a row of pg_stat_activity.
type Connection struct {
	ProcessID      uint32
	User, Database string
	Address        netip.AddrPort // zero without a socket
	Start          time.Time
	Activity
}

// Activity is what a connection is doing. A zero time is shown as null.
type Activity struct {
	Application string
	State       string // "active", "idle" or "idle in transaction"
	Query       string // the statement that is running, or else the last one

	TransactionStart, QueryStart, StateChange time.Time
}

// PreparedStatement is a row of pg_prepared_statements.
type PreparedStatement struct {
	Name, Text string
	Params     []column.Type
	FromSQL    bool
}

// maxQueryBytes is how much of a statement pg_stat_activity shows.
const maxQueryBytes = 1024

// statisticsTables are the views of what the server is doing. A counter that Freshet does not keep is null.
func statisticsTables() []*table {
	const tableColumns = `*relid:oid *schemaname:name *relname:name seq_scan:count seq_tup_read:count idx_scan:count
		idx_tup_fetch:count n_tup_ins:count n_tup_upd:count n_tup_del:count n_tup_hot_upd:count *n_live_tup:count n_dead_tup:count=0
		n_mod_since_analyze:count n_ins_since_vacuum:count last_vacuum:time last_autovacuum:time last_analyze:time
		last_autoanalyze:time vacuum_count:count=0 autovacuum_count:count=0 analyze_count:count=0 autoanalyze_count:count=0`
	const indexColumns = `*relid:oid *indexrelid:oid *schemaname:name *relname:name *indexrelname:name idx_scan:count
		idx_tup_read:count idx_tup_fetch:count`
	view := func(name, columns string, fill func(*View, addRow)) *table {
		return newTable(pgCatalog, name, 0, columns, fill)
	}
	return []*table{
		view("pg_stat_activity", `datid:oid=5 *datname *pid:int leader_pid:int=null usesysid:oid=10 *usename *application_name
			*client_addr client_hostname *client_port:int *backend_start:time *xact_start:time *query_start:time *state_change:time
			wait_event_type wait_event *state backend_xid:count backend_xmin:count query_id:count *query *backend_type`, fillActivity),
		view("pg_stat_user_tables", tableColumns, fillTableStatistics),
		view("pg_stat_all_tables", tableColumns, fillTableStatistics),
		view("pg_stat_user_indexes", indexColumns, fillIndexStatistics),
		view("pg_stat_all_indexes", indexColumns, fillIndexStatistics),
		view("pg_statio_user_tables", `*relid:oid *schemaname:name *relname:name heap_blks_read:count heap_blks_hit:count
			idx_blks_read:count idx_blks_hit:count toast_blks_read:count toast_blks_hit:count tidx_blks_read:count
			tidx_blks_hit:count`, func(v *View, add addRow) {
			for c := range v.classesWhere((*class).isWritable) {
				add(oid(c.oid), text(c.space.name), text(c.name))
			}
		}),
		view("pg_stat_database", `datid:oid=5 *datname *numbackends:int xact_commit:count xact_rollback:count blks_read:count
			blks_hit:count tup_returned:count tup_fetched:count tup_inserted:count tup_updated:count tup_deleted:count conflicts:count=0
			temp_files:count=0 temp_bytes:count=0 deadlocks:count checksum_failures:count checksum_last_failure:time
			blk_read_time:real=null blk_write_time:real=null session_time:real=null active_time:real=null
			idle_in_transaction_time:real=null sessions:count sessions_abandoned:count sessions_fatal:count sessions_killed:count
			stats_reset:time`, func(v *View, add addRow) { add(text(v.client.Database()), integer(len(v.client.Connections()))) }),
		view("pg_prepared_statements", `*name:name *statement prepare_time:time *parameter_types:texts *from_sql:bool
			generic_plans:count custom_plans:count`, func(v *View, add addRow) {
			for _, p := range v.client.PreparedStatements() {
				names := mapped(p.Params, func(t column.Type) column.Value { return text(typeOf(t).sqlName) })
				add(text(p.Name), text(p.Text), column.ArrayValue(column.String, names...), boolean(p.FromSQL))
			}
		}),
	}
}

func timeOrNull(t time.Time) column.Value {
	if t.IsZero() {
		return column.NullOf(column.Timestamp)
	}
	return column.TimestampValue(t.UnixMicro())
}

func fillActivity(v *View, add addRow) {
	for _, c := range v.client.Connections() {
		address := noText
		if c.Address.IsValid() {
			address = text(c.Address.Addr().Unmap().String())
		}
		query := strings.ToValidUTF8(c.Query[:min(len(c.Query), maxQueryBytes)], "")
		add(text(c.Database), integer(int(c.ProcessID)), text(c.User), text(c.Application), address, integerOrNull(int(c.Address.Port())),
			timeOrNull(c.Start), timeOrNull(c.TransactionStart), timeOrNull(c.QueryStart), timeOrNull(c.StateChange),
			text(c.State), text(query), text("client backend"))
	}
}

func fillTableStatistics(v *View, add addRow) {
	for c := range v.classesWhere((*class).isWritable) {
		size, err := v.size(c)
		rows := column.LongValue(size.Rows)
		rows.Null = err != nil // it has just been dropped, or its shard is away
		add(oid(c.oid), text(c.space.name), text(c.name), rows)
	}
}

func fillIndexStatistics(v *View, add addRow) {
	for c := range v.classes(indexClass) {
		add(oid(c.table.oid), oid(c.oid), text(c.space.name), text(c.table.name), text(c.name))
	}
}
