package sql

// Set is set name to value, or reset name. set time zone sets "timezone".
// set transaction and set session characteristics set "transaction" to their modes.
type Set struct {
	span
	Name    Name   // in lower case; "all" in reset all
	Value   string // the items of a list are joined by ", "
	Default bool   // reset, or set ... to default
	Reset   bool   // it was spelled reset
	Local   bool
	Modes   ModeScope // empty unless the value is a transaction's modes
}

// ModeScope says which transactions get the modes of a [Set], in the words that say it.
type ModeScope string

// The scopes of modes.
const (
	TransactionModes ModeScope = "transaction"
	SessionModes     ModeScope = "session characteristics as transaction"
)

// Show is show name: a setting, "all", or "streams", "tables", "queries" and the like.
// The spellings in several words give "timezone", "transaction_isolation" and "session_authorization".
type Show struct {
	span
	Name Name // in lower case
}

// TransactionKind is a transaction statement, as its command tag.
type TransactionKind string

// The transaction statements.
const (
	Begin     TransactionKind = "BEGIN"  // also start transaction
	Commit    TransactionKind = "COMMIT" // also end
	Rollback  TransactionKind = "ROLLBACK"
	Savepoint TransactionKind = "SAVEPOINT"
	Release   TransactionKind = "RELEASE"
)

// Transaction is begin, commit, rollback [to name], savepoint name or release name.
type Transaction struct {
	span
	Kind      TransactionKind
	Savepoint Name
	ReadOnly  bool // begin read only
}

// Declare is declare name cursor for query.
type Declare struct {
	span
	Name   Name
	Binary bool
	Hold   bool
	Query  Statement // a *Select, a *StreamQuery or a *Subscribe
}

// Fetch is fetch or move, forward only.
type Fetch struct {
	span
	Cursor Name
	Count  int64 // 1 if absent
	All    bool
	Move   bool
}

// Close is close name, or close all with an empty name.
type Close struct {
	span
	Cursor Name
}

// Prepare is prepare name [(types)] as statement.
type Prepare struct {
	span
	Name      Name
	Types     []TypeName
	Statement Statement // a *Select, *Insert, *Update or *Delete
}

// Execute is execute name [(values)].
type Execute struct {
	span
	Name Name
	Args []Expr
}

// Deallocate is deallocate name, or deallocate all with an empty name.
type Deallocate struct {
	span
	Name Name
}

// Discard is discard all, plans, sequences or temp.
type Discard struct {
	span
	What string // in lower case
}

// Copy is copy table [(columns)] from stdin, or copy table|(query) to stdout.
type Copy struct {
	span
	Table   RelationName
	Columns []Name
	Query   Statement // a *Select, a *StreamQuery or a *Subscribe; nil with Table
	From    bool
	File    *Literal // a path in place of stdin or stdout
	Options []CopyOption
}

// CopyOption is an option of copy, in the parenthesised style; the old
// style is translated, so csv header gives format "csv" and header "true".
type CopyOption struct {
	Name    Name   // in lower case
	Value   string // a word in lower case, a string, a number or "*"; "true" if absent
	Columns []Name // of force_quote (a, b) and the like
}

// Subscribe is subscribe stream [after position] [where ...]. Its expressions are in the SQL dialect.
type Subscribe struct {
	span
	Stream RelationName
	After  Expr
	Where  Expr
}

// Explain is explain [analyze] statement, name, or nothing, which means every query.
type Explain struct {
	span
	Analyze   bool
	Logical   bool // explain (logical)
	Format    Name // explain (format name)
	Statement Statement
	Name      Name
}

// Drop is drop kind [if exists] names [cascade].
type Drop struct {
	span
	// Kind is "query", "stream", "table", "window", "trigger", "function",
	// "aggregate", "aggregation" or "partition".
	Kind     string
	Names    []RelationName
	IfExists bool
	Cascade  bool
}

// Truncate is truncate [table] names [restart identity].
type Truncate struct {
	span
	Tables          []RelationName
	RestartIdentity bool
}

// Flush is flush [stream]. The name is empty if absent.
type Flush struct {
	span
	Stream RelationName
}

// Checkpoint is the statement checkpoint.
type Checkpoint struct{ span }

// AdvanceClock is advance clock by duration.
type AdvanceClock struct {
	span
	By *Literal // a duration, not negative
}

// CreateTableAs is create table name as query.
type CreateTableAs struct {
	span
	Name        Name
	IfNotExists bool
	Head        string // the text before as
	Query       *Select
}

// Needless is a statement that tools send and that has nothing to do here:
// analyze, vacuum, unlisten, lock table, comment, or create index of columns that need not be unique.
type Needless struct {
	span
	Command string
	Tables  []RelationName
	Columns []Name // of the index or the comment
}
