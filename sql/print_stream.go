package sql

import (
	"slices"
	"strconv"
	"strings"
)

func (p *printer) streamQuery(q *StreamQuery) {
	p.annotations(q.Annotations)
	// Each clause starts with a space, and any of them may be the first.
	clauses := printer{style: streamingStyle}
	clauses.streamClauses(q)
	p.text(strings.TrimPrefix(clauses.String(), " "))
}

func (p *printer) streamClauses(q *StreamQuery) {
	p.textIf(q.Input != nil, " from ")
	p.input(q.Input)
	p.exprAfter(" on ", q.On)
	p.aggregationRange(q.Range)
	p.timeClause(q.Time)
	if merge, ok := q.Input.(*MergeInput); ok {
		p.options(merge.Options)
	}
	p.crossSection(q.Section)
	p.let(q.Let)
	p.exprAfter(" where ", q.Where)
	printList(p, " select ", q.Items, p.selectItem)
	printList(p, " group by ", q.GroupBy, p.expr)
	p.exprAfter(" having ", q.Having)
	printList(p, " order by ", q.OrderBy, p.orderItem)
	p.exprAfter(" limit ", q.Limit)
	p.exprAfter(" offset ", q.Offset)
	p.outputRate(q.Rate)
	p.output(q.Output)
}

func (p *printer) input(in Input) {
	switch in := in.(type) {
	case *StreamInput:
		p.aliasedInput(in)
	case *JoinInput:
		p.streamJoin(in)
	case *MergeInput:
		for i, stream := range in.Streams {
			p.textIf(i > 0, " merge ")
			p.aliasedInput(stream)
		}
	case *PatternInput:
		p.stages(in.Stages, in.Sequence)
		p.literalAfter(" within ", in.Within)
	}
}

func (p *printer) streamInput(in *StreamInput) {
	p.relation(in.Stream)
	for _, step := range in.Steps {
		switch step.Kind {
		case FilterStep:
			p.exprAfter("[", step.Filter)
			p.text("]")
		case WindowStep:
			p.stepCall("#window.", step)
		case FunctionStep:
			p.stepCall("#", step)
		}
	}
}

func (p *printer) aliasedInput(in *StreamInput) {
	p.streamInput(in)
	p.nameAfter(" as ", in.Alias)
	p.textIf(in.Unidirectional, " unidirectional")
}

func (p *printer) stepCall(prefix string, step Step) {
	p.text(prefix)
	p.qualifier(step.Namespace, ":")
	p.quotedIf(false, step.Name.Text)
	p.bracketed("(", step.Args, ")")
	p.options(step.Options)
}

func (p *printer) options(list []Option) {
	printParenthesised(p, " with ", list, func(option Option) {
		p.dottedName(option.Name)
		p.exprAfter(" = ", option.Value)
	})
}

func (p *printer) streamJoin(join *JoinInput) {
	p.aliasedInput(join.Left)
	p.text(joinKindWords[join.Kind])
	p.textIf(join.Engine == SiddhiJoin && join.Kind != InnerJoin, " outer")
	p.textIf(join.Engine != SiddhiJoin, " ", string(join.Engine))
	p.text(" join ")
	p.aliasedInput(join.Right)
	p.exprAfter(" on ", join.On)
	p.aggregationRange(join.Range)
	printList(p, " time ", join.Time, p.column)
	if window := join.Window; window != nil {
		p.textIf(window.SincePrevious, " since previous")
		p.literalAfter(" between ", window.Low)
		p.literalAfter(" and ", window.High)
	}
	p.options(join.Options)
}

func (p *printer) aggregationRange(r *AggregationRange) {
	if r != nil {
		p.exprAfter(" within ", r.From)
		p.exprAfter(", ", r.To)
		p.exprAfter(" per ", r.Per)
	}
}

func (p *printer) timeClause(clause *TimeClause) {
	if clause == nil {
		return
	}
	p.exprAfter(" time ", clause.Column)
	if clause.To == nil {
		p.operand(" since ", clause.From, writtenOther)
		return
	}
	p.operand(" between ", clause.From, writtenOther)
	p.operand(" and ", clause.To, writtenOther)
}

func (p *printer) stages(nodes []PatternNode, sequence bool) {
	for i, node := range nodes {
		p.textIf(i > 0 && sequence, ", ")
		p.textIf(i > 0 && !sequence, " -> ")
		switch node := node.(type) {
		case *PatternEvery:
			p.text("every (")
			p.stages(node.Stages, sequence)
			p.text(")")
		case *PatternLogical:
			p.stage(node.Left)
			p.text(" ", string(node.Op), " ")
			p.stage(node.Right)
		case *PatternStage:
			// A lone stream would not be a pattern.
			lone := len(nodes) == 1 && node.Input.Alias.Text == "" && !node.Absent
			p.textIf(lone, "(")
			p.stage(node)
			p.textIf(lone, ")")
		}
	}
}

func (p *printer) stage(stage *PatternStage) {
	p.textIf(stage.Absent, "not ")
	p.qualifier(stage.Input.Alias, " = ")
	p.streamInput(stage.Input)
	p.literalAfter(" for ", stage.For)
	if count := stage.Count; count != nil {
		p.text("<", strconv.Itoa(count.Min), ":")
		p.textIf(count.Max != Unbounded, strconv.Itoa(count.Max))
		p.text(">")
	}
}

func (p *printer) crossSection(section *CrossSection) {
	if section == nil {
		return
	}
	p.text(" cross section")
	p.nameAfter(" ", section.Name)
	printList(p, " by ", section.Keys, p.expr)
	if section.Time != nil {
		p.exprAfter(" time ", section.Time)
	}
	trigger := section.Trigger
	p.textIf(trigger.Kind == TriggerPerBatch && trigger.Pos != Pos{}, " trigger per batch")
	p.textIf(trigger.Kind == TriggerPerRow, " trigger per row")
	p.literalAfter(" trigger every ", trigger.Every)
	p.literalAfter(" trigger key count ", trigger.Count)
	p.literalAfter(" or next ", trigger.OrNext)
	p.literalAfter(" or wait ", trigger.OrWait)
	p.textIf(section.LastBatchOnly, " last batch only")
	p.options(section.Options)
}

// let gives a name to each window that several columns share.
func (p *printer) let(columns []LetColumn) {
	uses := map[*Over]int{}
	for _, column := range columns {
		uses[column.Over]++
	}
	var shared []*Over
	nameOf := func(over *Over) string { return "w" + strconv.Itoa(slices.Index(shared, over)+1) }
	printList(p, " let ", columns, func(column LetColumn) {
		p.name(column.Name)
		p.exprAfter(" = ", column.Expr)
		switch over := column.Over; {
		case over == nil:
		case uses[over] == 1:
			p.text(" over ")
			p.over(over)
		default:
			if !slices.Contains(shared, over) {
				shared = append(shared, over)
			}
			p.text(" over ", nameOf(over))
		}
	})
	printList(p, " window ", shared, func(over *Over) {
		p.text(nameOf(over), " as ")
		p.over(over)
	})
}

var overWords = []string{
	EveryDuration: " every ", EveryRows: " every ", GapDuration: " gap ", LastRows: " last ", LastDuration: " last ",
}

func (p *printer) over(over *Over) {
	inside := printer{style: streamingStyle}
	printList(&inside, " by ", over.By, inside.expr)
	inside.literalAfter(overWords[over.Kind], over.Size)
	inside.textIf(over.Kind == EveryRows || over.Kind == LastRows, " rows")
	inside.exprAfter(" until ", over.Until)
	inside.literalAfter(" aligned ", over.Aligned)
	inside.literalAfter(" zone ", over.Zone)
	inside.literalAfter(" timeout ", over.Timeout)
	inside.literalAfter(" min_periods ", over.MinPeriods)
	p.text("(", strings.TrimPrefix(inside.String(), " "), ")")
}

func (p *printer) outputRate(rate *OutputRate) {
	if rate == nil {
		return
	}
	p.text(" output ", wordFor(rateKinds, rate.Kind))
	p.literalAfter(" every ", rate.Every)
	p.literalAfter(" every ", rate.Events)
	p.textIf(rate.Events != nil, " events")
}

var actionWords = []string{DeleteAction: " delete ", UpdateAction: " update ", UpdateOrInsertAction: " update or insert into "}

func (p *printer) output(out *Output) {
	if out == nil {
		return
	}
	events := wordFor(eventKinds, out.Events) + " events"
	if out.Action == InsertAction {
		p.text(" insert ")
		p.textIf(out.Events != CurrentEvents, events, " ")
		p.text("into ")
		p.relation(out.Target)
		p.exprAfter(" partition by ", out.PartitionBy)
		return
	}
	p.text(actionWords[out.Action])
	p.relation(out.Target)
	p.textIf(out.Events != CurrentEvents, " for ", events)
	printList(p, " set ", out.Set, p.assignment)
	p.exprAfter(" on ", out.On)
}

func (p *printer) partition(s *Partition) {
	p.annotations(s.Annotations)
	printParenthesised(p, "partition with ", s.Keys, p.partitionKey)
	p.text(" begin ")
	for _, q := range s.Queries {
		p.streamQuery(q)
		p.text("; ")
	}
	p.text("end")
}

func (p *printer) partitionKey(key PartitionKey) {
	p.expr(key.Value)
	for i, r := range key.Ranges {
		p.textIf(i > 0, " or ")
		p.expr(r.Cond)
		p.text(" as ", QuoteText(r.Label))
	}
	p.text(" of ")
	p.relation(key.Stream)
}
