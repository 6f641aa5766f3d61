package bind

import (
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// maxSnapshotName leaves room for an extension in the 255 bytes of a file's name.
const maxSnapshotName = 200

// Snapshot is what @snapshot asks for.
type Snapshot struct {
	Name  string // of the query or partition, and so of its files
	Dir   *sql.Literal
	Every int64 // input rows
}

// SnapshotOf returns the @snapshot of a query or a partition, or nil if it has none.
func SnapshotOf(statement sql.Statement) (*Snapshot, error) {
	switch s := statement.(type) {
	case *sql.StreamQuery:
		if !RunsOnce(s) {
			return snapshotIn(s.Annotations)
		}
	case *sql.Partition:
		for _, q := range s.Queries {
			if a := q.Annotations.Find("snapshot"); a != nil {
				return nil, sql.Errorf(a.Pos, sql.InvalidObjectDefinition,
					"the queries of a partition share its keys, so they have one snapshot").
					WithHint("put @snapshot and @info(name = '...') before the word partition")
			}
		}
		return snapshotIn(s.Annotations)
	}
	return nil, nil
}

func snapshotIn(list sql.Annotations) (*Snapshot, error) {
	a, name := list.Find("snapshot"), infoName(list)
	if a == nil {
		return nil, nil
	}
	if err := checkKeys(a, "dir", "every"); err != nil {
		return nil, err
	}
	every, err := annotatedCount(a, "every", 0)
	switch dir := a.Value("dir"); {
	case err != nil || every == 0 || dir == nil || dir.Text == "":
		return nil, sql.Errorf(a.Pos, sql.InvalidParameterValue, "@snapshot needs a directory and a number of rows above zero").
			WithHint("write @snapshot(dir = 'snapshots', every = 10000)")
	case name == nil:
		return nil, sql.Errorf(a.Pos, sql.InvalidObjectDefinition, "@snapshot needs a query with a name, which its files take").
			WithHint("add @info(name = '...')")
	case name.Text == "" || len(name.Text) > maxSnapshotName || strings.ContainsAny(name.Text, "/\\:\x00"):
		return nil, sql.Errorf(name.Pos, sql.InvalidParameterValue, "the name of a query with @snapshot is that of a file").
			WithHint(`use 1 to %d bytes, without / \ or :`, maxSnapshotName)
	default:
		return &Snapshot{Name: name.Text, Dir: dir, Every: every}, nil
	}
}
