package sql

// StreamQuery is a streaming query. Wherever a clause holds a duration as a
// *[Literal], it is a [DurationLiteral]; a bare number was read as milliseconds.
//
// With no Output it runs once and returns its rows, unless it only names a
// cross-section. With no Input it is one of Siddhi's on-demand changes, run once:
//
//	select 'A' as sym insert into T
//	[select ...] update [or insert into] T set ... on ...
//	[select ...] delete T [on ...]
type StreamQuery struct {
	span
	Annotations Annotations
	Input       Input

	// On and Range belong to an on-demand read: from T on ... within ... per ....
	On    Expr
	Range *AggregationRange

	Section *CrossSection
	Time    *TimeClause // of a merge or a let
	Let     []LetColumn
	Where   Expr // also the where of a cross-section

	Selection
	Rate   *OutputRate
	Output *Output
}

// Selection is the select list of a streaming query and the clauses that follow it.
type Selection struct {
	Items   []SelectItem // nil if select is absent, which means select *
	GroupBy []Expr
	Having  Expr
	OrderBy []OrderItem
	Limit   Expr
	Offset  Expr
}

// Input is a *[StreamInput], a *[JoinInput], a *[MergeInput] or a *[PatternInput].
type Input interface {
	Position() Pos
	input()
}

func (*StreamInput) input()  {}
func (*JoinInput) input()    {}
func (*MergeInput) input()   {}
func (*PatternInput) input() {}

// StreamInput is a stream, table, named window or aggregation with its steps.
type StreamInput struct {
	Pos
	Stream         RelationName
	Steps          []Step
	Alias          Name // as a, or a= in a pattern
	Unidirectional bool
}

// StepKind tells the steps of an input apart.
type StepKind uint8

// The kinds of step.
const (
	FilterStep   StepKind = iota // [filter]
	WindowStep                   // #window.[namespace:]name(args) [with (options)]
	FunctionStep                 // #[namespace:]name(args) [with (options)]
)

// Step is one thing that is applied to an input.
type Step struct {
	Pos
	Kind      StepKind
	Filter    Expr
	Namespace Name // reorder in #reorder:kslack; not the word window
	Name      Name
	Args      []Expr
	Options   []Option
}

// Option is name = value in a with (...). No two in a list have the same name under [FoldCall].
type Option struct {
	Name  Name // the parts of a dotted name are joined: max.k
	Value Expr
}

// JoinEngine is the algorithm of a streaming join, in the words that select it.
type JoinEngine string

// The join engines.
const (
	SiddhiJoin   JoinEngine = ""
	AsofJoin     JoinEngine = "asof"
	WindowJoin   JoinEngine = "window"
	EquiJoin     JoinEngine = "equi"
	LookupJoin   JoinEngine = "lookup"
	LeftSemiJoin JoinEngine = "left semi"
	SnapshotJoin JoinEngine = "snapshot"
)

// JoinInput is a streaming join. Its position is that of the join's first word.
type JoinInput struct {
	Pos
	Engine      JoinEngine
	Kind        JoinKind // of a Siddhi join; FullJoin also for a full snapshot join
	Left, Right *StreamInput
	On          Expr
	Range       *AggregationRange // only for a Siddhi join
	Time        []*Column         // none, one, or left and right
	Window      *JoinWindow       // set for a window join, and only for it
	Options     []Option
}

// JoinWindow is between low and high, or since previous.
type JoinWindow struct {
	Pos
	SincePrevious bool
	Low, High     *Literal
}

// AggregationRange is within from [, to] per unit. A part that is absent is nil.
type AggregationRange struct {
	Pos
	From, To Expr
	Per      Expr
}

// MergeInput is A merge B [merge C]. Its time column is the query's Time.
type MergeInput struct {
	Pos
	Streams []*StreamInput
	Options []Option
}

// TimeClause is time column [between from and to | since from].
type TimeClause struct {
	Pos
	Column   *Column
	From, To Expr
}

// TriggerKind says when a cross-section calculates.
type TriggerKind uint8

// The triggers of a cross-section.
const (
	TriggerPerBatch TriggerKind = iota
	TriggerPerRow
	TriggerEvery
	TriggerKeyCount
)

// CrossSection is cross section [name] by keys [time column] [trigger ...] [last batch only] [with (...)].
type CrossSection struct {
	Pos
	Name          Name
	Keys          []Expr
	Time          *Column
	Trigger       SectionTrigger
	LastBatchOnly bool
	Options       []Option
}

// SectionTrigger is the trigger clause of a cross-section. Its position is zero if it is absent.
type SectionTrigger struct {
	Pos
	Kind   TriggerKind
	Every  *Literal // a duration
	Count  *Literal // key count N
	OrNext *Literal // or next M
	OrWait *Literal // or wait D
}

// LetColumn is name = expr [over ...].
type LetColumn struct {
	Name Name
	Expr Expr
	Over *Over // nil if absent; columns that name one window share the pointer
	// Hidden is set on a column that the expansion of a macro has added, which select * leaves out.
	Hidden bool
}

// OverKind is the window of a let column.
type OverKind uint8

// The windows of a let column.
const (
	NoWindow      OverKind = iota
	EveryDuration          // every 10 min
	EveryRows              // every 10 rows
	UntilTrue              // until cond
	GapDuration            // gap 10 min
	LastRows               // last 10 rows
	LastDuration           // last 10 min
)

// Over is over ([by ...] [window] [aligned ...] [zone ...] [timeout ...]).
type Over struct {
	Pos
	By      []Expr
	Kind    OverKind
	Size    *Literal // a duration or a number of rows; it may be zero
	Until   Expr
	Aligned *Literal // a string; only with EveryDuration
	Zone    *Literal // a string; only with EveryDuration
	Timeout *Literal // a duration; only with a disjoint window

	MinPeriods *Literal // the fewest values for which an aggregate has a result
}

// RateKind says which rows an output rate lets out.
type RateKind uint8

// The kinds of output rate.
const (
	RateAll RateKind = iota
	RateFirst
	RateLast
	RateSnapshot
)

// OutputRate is output [all|first|last|snapshot] every n events|duration. One of Events and Every is set.
type OutputRate struct {
	Pos
	Kind   RateKind
	Events *Literal
	Every  *Literal
}

// Events says which kinds of row are put out.
type Events uint8

// The choices of events.
const (
	CurrentEvents Events = iota
	ExpiredEvents
	AllEvents
)

// Action is what a query does with its rows.
type Action uint8

// The actions.
const (
	InsertAction Action = iota
	DeleteAction
	UpdateAction
	UpdateOrInsertAction
)

// Output is the last clause of a streaming query.
type Output struct {
	Pos
	Action      Action
	Events      Events
	Target      RelationName
	Set         []Assignment
	On          Expr
	PartitionBy Expr
}

// Partition is partition with (keys) begin queries end, or with the queries in parentheses.
type Partition struct {
	span
	Annotations Annotations
	Keys        []PartitionKey
	Queries     []*StreamQuery
}

// PartitionKey is value of stream, or cond as 'label' or ... of stream. One of Value and Ranges is set.
type PartitionKey struct {
	Stream RelationName
	Value  Expr
	Ranges []PartitionRange
}

// PartitionRange is cond as 'label'.
type PartitionRange struct {
	Cond  Expr
	Label string
}
