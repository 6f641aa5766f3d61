package feed

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// warnOfLookingAhead is called before an input is read from start to end by itself. If its rows have times and
// meet those of an input that is still to be read, each of the later rows would see this one's future.
func (f *Feed) warnOfLookingAhead(first *input) {
	time := timestampColumn(first.Relation)
	if time == "" {
		return
	}
	c := f.host.Catalog()
	reached := downstreamOf(c, c.Relation(first.Relation.Name))
	for _, later := range f.inputs {
		if later.fed || later.Relation == first.Relation || timestampColumn(later.Relation) == "" {
			continue
		}
		meets := func(d *catalog.Definition) bool { return len(d.Inputs) > 1 && slices.Contains(reached, d) }
		readers := downstreamOf(c, c.Relation(later.Relation.Name))
		if i := slices.IndexFunc(readers, meets); i >= 0 {
			f.config.Warn(fmt.Sprintf("all of %[1]s is read before any of %[2]s, so %[3]s can give a row of %[2]s values from its future; "+
				"--replay %[4]s reads them in the order of time", first.Relation.Name, later.Relation.Name, readers[i].Name, time))
			return
		}
	}
}

// timestampColumn returns the name of a stream's first timestamp, or "".
func timestampColumn(r *catalog.Relation) string {
	i := slices.IndexFunc(r.Schema, func(f column.Field) bool { return f.Type.IsTemporal() })
	if i < 0 || !r.IsStream() {
		return ""
	}
	return r.Schema[i].Name
}

// downstreamOf lists the definitions that the rows of a stream come to, directly or not.
func downstreamOf(c *catalog.Catalog, stream *catalog.Relation) []*catalog.Definition {
	var readers []*catalog.Definition
	for _, d := range c.Downstream(stream) {
		readers = append(readers, d)
	}
	return readers
}
