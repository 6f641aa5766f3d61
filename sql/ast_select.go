package sql

// Select is a SQL query: a statement, or a part of one. Only a statement has a Text.
type Select struct {
	span
	With      []CommonTable
	Recursive bool
	Body      SelectBody
	OrderBy   []OrderItem
	Limit     Expr // nil also for limit all; fetch first is a limit
	Offset    Expr
	WithTies  bool // rows that tie with the last one within Limit come too
}

// CommonTable is name [(columns)] as (query) in a with clause.
type CommonTable struct {
	Name    Name
	Columns []Name
	Query   *Select
}

// SelectBody is a *[SelectCore], a *[SetOperation] or a *[Values]. As the
// operand of a set operation, or under a second order by, limit or with, it can be a *[Select].
type SelectBody interface {
	Position() Pos
	selectBody()
}

// SelectCore is select ... from ... where ... group by ... having ....
type SelectCore struct {
	Pos
	Distinct   bool   // select distinct, without on
	DistinctOn []Expr // select distinct on (...)
	Items      []SelectItem
	From       FromItem // nil without from; a comma is a cross [Join]
	Where      Expr
	GroupBy    []Expr // an int literal is a position in Items; rollup and cube are calls, and () is an empty [Row]
	Having     Expr
}

// GroupingSets is the name of the [Call] that stands for grouping sets (...) in a group by.
const GroupingSets = "grouping sets"

// SelectItem is one entry of a select list, in either dialect. Expr may be a *[Star].
type SelectItem struct {
	Expr    Expr
	Alias   Name
	Aliases []Name // as (low, high), for an aggregate with several results
}

// OrderItem is one key of an order by.
type OrderItem struct {
	Expr  Expr
	Desc  bool
	Nulls NullsOrder
}

// NullsOrder is where an order by was told to put nulls.
type NullsOrder uint8

// The places of nulls.
const (
	NullsDefault NullsOrder = iota
	NullsFirst
	NullsLast
)

// SetOperator combines the rows of two queries.
type SetOperator string

// The set operators.
const (
	Union     SetOperator = "union"
	Intersect SetOperator = "intersect"
	Except    SetOperator = "except"
)

// SetOperation is left union|intersect|except [all] right.
type SetOperation struct {
	Pos
	Op          SetOperator
	All         bool
	Left, Right SelectBody
}

// Values is values (...), (...). All rows have one length.
type Values struct {
	Pos
	Rows [][]Expr
}

func (*Select) selectBody()       {}
func (*SelectCore) selectBody()   {}
func (*SetOperation) selectBody() {}
func (*Values) selectBody()       {}

// FromItem is a *[TableRef], a *[DerivedTable], a *[FunctionTable] or a *[Join].
type FromItem interface {
	Position() Pos
	fromItem()
}

// TableAlias is [as] name [(columns)].
type TableAlias struct {
	Name    Name
	Columns []Name
}

// TableRef is a stream, table or common table by name.
type TableRef struct {
	Pos
	Table RelationName
	Alias TableAlias
}

// DerivedTable is [lateral] (query) [alias].
type DerivedTable struct {
	Pos
	Lateral bool
	Query   *Select
	Alias   TableAlias
}

// FunctionTable is f(...) [with ordinality] [alias]. It is always lateral.
type FunctionTable struct {
	Pos
	Call        *Call
	Ordinality  bool
	Alias       TableAlias
	Definitions []ColumnDef // as t (name type, ...)
}

// JoinKind says which sides of a join keep their rows without a partner.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Join is a SQL join. A cross join is an inner one with no On, Using or Natural.
type Join struct {
	Pos
	Kind        JoinKind
	Asof        bool
	Natural     bool
	Left, Right FromItem
	On          Expr
	Using       []Name
}

func (*TableRef) fromItem()      {}
func (*DerivedTable) fromItem()  {}
func (*FunctionTable) fromItem() {}
func (*Join) fromItem()          {}

// WindowSpec is the over (...) of a SQL window function. The parser has
// replaced references to named windows.
type WindowSpec struct {
	Pos
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame // nil for the default frame
}

// FrameUnit is what the offsets of a frame count.
type FrameUnit uint8

// The units of a frame.
const (
	RowsFrame FrameUnit = iota
	RangeFrame
	GroupsFrame
)

// Frame is rows|range|groups between start and end [exclude ...]. It never starts after it ends.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// Exclusion says which rows around the current one a frame leaves out.
type Exclusion uint8

// The exclusions. A row's group is the rows that tie with it in the order, and itself.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// BoundKind is the kind of a frame's bound.
type BoundKind uint8

// The kinds of bound, from the earliest to the latest.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}
