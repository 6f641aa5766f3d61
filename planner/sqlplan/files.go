package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/sql"
)

var fileReaders = []string{"read_csv", "read_json", "read_parquet"}

// readsFiles leaves the name to a user's function, if there is one.
func (p *planner) readsFiles(call *sql.Call) bool {
	isUsers := p.env.User != nil && p.env.User(call.Name.Text) != nil
	return slices.ContainsFunc(fileReaders, call.Name.Is) && !isUsers
}

func (p *planner) fileTable(item *sql.FunctionTable) (source, error) {
	call := item.Call
	if p.env.Files == nil {
		return source{}, sql.Errorf(call.Pos, sql.FeatureNotSupported, "%s cannot be used here, since the files may change", call.Name.Text).
			WithHint("first copy the rows: create table T as select * from %s(...)", call.Name.Text)
	}
	if item.Ordinality {
		return source{}, sql.Errorf(item.Pos, sql.FeatureNotSupported, "%s has no ordinality", call.Name.Text).
			WithHint("use row_number() over ()")
	}
	r, err := p.env.Files(call)
	if err != nil {
		return source{}, err
	}
	outputs := p.newOutputs(r.Schema)
	return aliased(query{p.scan(r, idsOf(outputs)), outputs}, item.Alias, call.Name)
}
