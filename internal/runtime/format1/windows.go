package format1

import (
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/window"
)

// readSiddhiJoin reads the windows of a Siddhi join, the left one first.
func readSiddhiJoin(r *reader, spec probe.Join) {
	for i, name := range []string{"left/", "right/"} {
		if def := spec.Sides[i].Window; def != nil {
			readWindow(r, name, *def)
		}
	}
}

// readWindow reads, for each partition, the held rows and then what the kind of window kept beside them.
// The pieces that the window declares, whose ids begin with prefix, tell that kind.
func readWindow(r *reader, prefix string, def window.Definition) {
	rows := r.table(prefix + "rows")
	var condition aggregateReader
	if def.Condition != nil {
		condition = r.aggregates(prefix+"condition", def.Condition.Aggregates, false)
	}
	r.eachPartition(func(part int32) {
		held := r.rowList(rows, r.table(prefix+"held"), part)
		if r.has(prefix + "open batch") {
			open := r.rowList(rows, r.table(prefix+"open batch"), part)
			readBatchEnd(r, prefix, part, len(open) > 0)
		}
		readByHeldRow(r, prefix, held)
		if r.has(prefix + "rows seen") {
			r.table(prefix+"rows seen").set(part, "value", r.Int())
		}
		condition.read(part)
	})
}

// readBatchEnd reads what tells a batch window when the open batch of a partition ends.
func readBatchEnd(r *reader, prefix string, part int32, isOpen bool) {
	switch {
	case r.has(prefix+"open partitions") && isOpen: // batch
		r.table(prefix+"open partitions").push(0, part)
	case r.has(prefix+"due") && isOpen: // cron
		r.table(prefix+"due").set(part, "value", r.Word())
	case r.has(prefix + "boundary"): // timeBatch
		boundary := r.table(prefix + "boundary")
		boundary.set(part, "at", r.Word())
		boundary.setBool(part, "begun", r.Bool())
	case r.has(prefix + "span"): // externalTimeBatch
		span := r.table(prefix + "span")
		r.words(span, part, "origin", "end", "timeout")
		span.setBool(part, "begun", r.Bool())
		span.setBool(part, "sent", r.Bool())
	}
}

// readByHeldRow reads what a window keeps for each of its held rows.
func readByHeldRow(r *reader, prefix string, held []int32) {
	for _, row := range held {
		switch {
		case r.has(prefix + "rows/tally"): // frequent and lossyFrequent
			r.ints(r.table(prefix+"rows/tally"), row, "count", "missed")
		case r.has(prefix + "rows/session time"):
			r.words(r.table(prefix+"rows/session time"), row, "value")
		}
	}
}

// words reads a word for each of some columns.
func (r *reader) words(t *table, place int32, columns ...string) {
	for _, name := range columns {
		t.set(place, name, r.Word())
	}
}
