package planner

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// shardOf reads @shard, which may be absent.
func shardOf(a *sql.Annotation, schema column.Schema) (*catalog.Shard, error) {
	if a == nil {
		return nil, nil
	}
	if err := checkKeys(a, "by"); err != nil {
		return nil, err
	}
	by := a.Value("by")
	if by == nil {
		return &catalog.Shard{Key: catalog.NoKey}, nil
	}
	key := schema.Index(by.Text)
	if key < 0 {
		return nil, sql.Errorf(by.Pos, sql.UndefinedColumn, "the stream has no column %q to shard by", by.Text).
			Suggest(by.Text, schema.Names())
	}
	if t := schema[key].Type; t != column.String && !t.IsInteger() {
		return nil, sql.Errorf(by.Pos, sql.DatatypeMismatch,
			"a shard key is a string, an int or a long, and %s is of type %s", by.Text, t)
	}
	return &catalog.Shard{Key: key}, nil
}

// place decides where a definition runs if there are shards. It does so without them too,
// so that a query file has one plan, and explain shows it anywhere.
func (b *builder) place() {
	d := b.def
	at := slices.IndexFunc(d.Inputs, func(in catalog.Input) bool { return in.Relation.Shard != nil })
	var keys map[*catalog.Relation]int
	if at >= 0 {
		keys, d.Placement.Reason = b.proveLocal()
		d.Placement.Local = d.Placement.Reason == ""
	}
	for _, implied := range b.implied {
		if r := implied.Relations[0]; d.Placement.Local {
			r.Shard = &catalog.Shard{Key: keys[r]}
			implied.Text = shardAnnotation(r) + implied.Text
		}
	}
	for _, target := range d.Targets {
		if s := target.Shard; s != nil && (!d.Placement.Local || s.Key != catalog.NoKey && s.Key != keys[target]) {
			d.Placement.Refusal = b.refuseMove(target)
		}
	}
	if at >= 0 && d.Backfill && !d.Placement.Local {
		d.Placement.Refusal = sql.Errorf(d.Statement.Position(), sql.FeatureNotSupported,
			"@backfill cannot read the sharded stream %s here, because %s", d.Inputs[at].Relation.Name, d.Placement.Reason).
			WithHint("leave out @backfill, or make the query local to the shard key")
	}
}

func shardAnnotation(r *catalog.Relation) string {
	if r.Shard.Key == catalog.NoKey {
		return "@shard "
	}
	return "@shard(by = " + sql.QuoteText(r.Schema[r.Shard.Key].Name) + ") "
}

func (b *builder) refuseMove(target *catalog.Relation) *sql.Error {
	why := "it reads no sharded stream"
	if p := b.def.Placement; p.Local {
		why = fmt.Sprintf("its column %s is not the shard key of the input", target.Schema[target.Shard.Key].Name)
	} else if p.Reason != "" {
		why = p.Reason
	}
	return sql.Errorf(b.def.Statement.Position(), sql.FeatureNotSupported,
		"the rows of this query would have to move between shards to enter %s: %s", target.Name, why).
		WithHint("define %s first, without @shard", target.Name)
}

// proveLocal returns the column of each target that holds the shard key, or why the definition needs all keys.
func (b *builder) proveLocal() (keys map[*catalog.Relation]int, reason string) {
	if reason := b.needsMerged(); reason != "" {
		return nil, reason
	}
	p := &proof{builder: b, keys: map[*catalog.Relation]int{}}
	switch s := b.def.Statement.(type) {
	case *sql.StreamQuery:
		return p.keys, p.checkQuery(s)
	case *sql.Partition:
		return p.keys, p.checkPartition(s)
	}
	return nil, fmt.Sprintf("the rows of %s %s are kept in one place", b.def.Kind, b.def.Name)
}

// needsMerged names what a definition uses that the shards do not have.
func (b *builder) needsMerged() string {
	for _, in := range b.def.Inputs {
		if in.Relation.Shard == nil {
			return fmt.Sprintf("it reads %s, which is not sharded", in.Relation.Name)
		}
	}
	for _, used := range b.def.Uses {
		if used.Kind != catalog.Stream && used.Kind != catalog.Function {
			return fmt.Sprintf("it uses %s %s", used.Kind, used.Name)
		}
	}
	if snapshot, _ := SnapshotOf(b.def.Statement); snapshot != nil {
		return "@snapshot keeps its state in one file"
	}
	return ""
}
