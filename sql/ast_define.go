package sql

// Annotation is @[namespace:]name[(elements and nested annotations)].
type Annotation struct {
	Pos
	Namespace Name // app in @app:name
	Name      Name
	Elements  []Element
	Nested    Annotations
}

// Element is [key =] value in an annotation. A bare word as a value is a string.
type Element struct {
	Key   Name // empty if absent; the parts of a dotted key are joined: idle.period
	Value *Literal
}

// Value returns the first element with this key under [FoldCall], or nil.
// The key "" finds the first element that has none.
func (a *Annotation) Value(key string) *Literal {
	for _, e := range a.Elements {
		if FoldCall(e.Key.Text) == FoldCall(key) {
			return e.Value
		}
	}
	return nil
}

// String writes the annotation in one spelling.
func (a *Annotation) String() string {
	p := printer{style: streamingStyle}
	p.annotation(a)
	return p.String()
}

// Annotations are those of one statement or annotation, in written order.
type Annotations []*Annotation

// Find returns the first annotation with this name under [FoldCall], or nil.
func (list Annotations) Find(name string) *Annotation {
	for _, a := range list {
		if FoldCall(a.Name.Text) == FoldCall(name) {
			return a
		}
	}
	return nil
}

// App is one @app:... annotation. It is a statement of its own and needs no semicolon.
type App struct {
	span
	Annotation *Annotation
}

// ColumnDef is a name and a type.
type ColumnDef struct {
	Name     Name
	Type     TypeName
	NotNull  bool      // only in a table
	Default  Expr      // only in a table or a stream, and in the SQL dialect
	Identity *Identity // only in a table
}

// Identity is generated always|by default as identity. The type serial is an int with one.
type Identity struct {
	Pos
	Always           bool
	Start, Increment int64
}

// DefineStream is define stream name (columns).
type DefineStream struct {
	span
	Annotations Annotations
	Name        Name
	Columns     []ColumnDef
}

// DefineTable is define table or create table. A primary key among the
// columns is given as the annotation @PrimaryKey('a', ...).
type DefineTable struct {
	span
	Annotations Annotations
	Name        Name
	Columns     []ColumnDef
	Constraints []Constraint
	Likes       []LikeTable
	Temporary   bool // it is dropped at the end of its session
	Create      bool // it was spelled create table
	IfNotExists bool
}

// DefineWindow is define window name (columns) window(args) [output ... events].
type DefineWindow struct {
	span
	Annotations Annotations
	Name        Name
	Columns     []ColumnDef
	Window      Step
	Events      Events // AllEvents if absent
}

// DefineTrigger is define trigger name at every duration, or at 'text'. One of Every and At is set.
type DefineTrigger struct {
	span
	Annotations Annotations
	Name        Name
	Every       *Literal // a duration
	At          *Literal // a string: 'start' or a cron expression
}

// DefineFunction is define function, define aggregate or define macro.
type DefineFunction struct {
	span
	Annotations Annotations
	Aggregate   bool
	Name        Name
	Language    Name // set in Siddhi's form, name[language], which has no Params
	Params      []ColumnDef
	Results     []ColumnDef // a single result has no name
	Body        string      // between the braces or dollar quotes
	BodyPos     Pos         // of the first byte of Body
	Macro       *Macro      // set for define macro, which has none of the five above
}

// TimeUnit is a calendar unit of an incremental aggregation.
type TimeUnit uint8

// The units, from the finest.
const (
	Seconds TimeUnit = iota
	Minutes
	Hours
	Days
	Months
	Years
)

// DefineAggregation is define aggregation name from input select ... aggregate [by column] every units.
type DefineAggregation struct {
	span
	Annotations Annotations
	Name        Name
	Input       *StreamInput
	Items       []SelectItem
	GroupBy     []Expr
	By          *Column
	Units       []TimeUnit // ascending and distinct; a range is spelled out
}
