package sql

// Statement is a pointer to one of:
//
//   - [Select], [Insert], [Update], [Delete], [Merge];
//   - [StreamQuery], [Partition], [App], [DefineStream], [DefineTable],
//     [DefineWindow], [DefineTrigger], [DefineFunction], [DefineAggregation];
//   - [Set], [Show], [Transaction], [Declare], [Fetch], [Close], [Prepare], [Execute],
//     [Deallocate], [Discard], [Copy], [Subscribe], [Explain], [Drop], [Truncate], [Flush],
//     [AlterQuery], [AlterRelation], [Checkpoint], [AdvanceClock], [CreateTableAs], [CreateView], [Needless].
type Statement interface {
	// Position is the first token, which may be an annotation.
	Position() Pos
	// Text is the statement's own source, with its annotations and without
	// its semicolon. It parses again to the same statement.
	Text() string
	extent() *span
}

// span is the part of a source that a statement covers.
type span struct {
	Pos Pos
	end int
}

func (s *span) Position() Pos { return s.Pos }
func (s *span) extent() *span { return s }

func (s *span) Text() string {
	if s.end <= s.Pos.Offset {
		return ""
	}
	return s.Pos.Source.Text[s.Pos.Offset:s.end]
}
