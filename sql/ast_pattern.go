package sql

// PatternInput is a pattern (a -> b) or a sequence (a, b). Parentheses that
// do not follow every leave no node.
type PatternInput struct {
	Pos
	Sequence bool
	Stages   []PatternNode
	Within   *Literal // a duration
}

// PatternNode is a *[PatternStage], a *[PatternLogical] or a *[PatternEvery].
type PatternNode interface {
	Position() Pos
	patternNode()
}

// PatternStage is [a=]S[filter][count], or not S[filter] [for duration].
type PatternStage struct {
	Pos
	Input  *StreamInput // its Alias is the a of a=S
	Count  *PatternCount
	Absent bool     // not S
	For    *Literal // a duration; nil only beside a stage that is not absent, under and
}

// Unbounded is the Max of a count with no upper limit.
const Unbounded = -1

// PatternCount is <min:max>, or one of + * and ?.
type PatternCount struct {
	Pos
	Min, Max int
}

// PatternLogical is left and|or right. Neither side has a count.
type PatternLogical struct {
	Pos
	Op          Operator // And or Or
	Left, Right *PatternStage
}

// PatternEvery is every stage, or every (stages).
type PatternEvery struct {
	Pos
	Stages []PatternNode
}

func (*PatternStage) patternNode()   {}
func (*PatternLogical) patternNode() {}
func (*PatternEvery) patternNode()   {}
