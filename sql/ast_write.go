package sql

// Insert is insert into table [(columns)] query [on conflict ...] [returning ...].
type Insert struct {
	span
	Table      RelationName
	Alias      Name
	Columns    []Name
	Overriding bool // overriding system value: it may fill a column that is generated always
	Query      *Select
	OnConflict *OnConflict
	Returning  []SelectItem
}

// Rows returns the rows of a plain insert ... values, and nil for any other query.
func (s *Insert) Rows() [][]Expr {
	q := s.Query
	if values, ok := q.Body.(*Values); ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		return values.Rows
	}
	return nil
}

// OnConflict is on conflict [(columns)] do nothing, or do update set ... [where ...].
type OnConflict struct {
	Pos
	Columns    []Name
	Constraint Name         // in place of Columns
	Set        []Assignment // nil for do nothing
	Where      Expr
}

// Assignment is [table.]column = value. SQL also has column[i] = value and (columns) = (subquery).
type Assignment struct {
	Table   Name
	Column  Name
	Path    []Expr // the subscripts
	Columns []Name // in place of Column, if Value is a *Subquery that sets them all
	Value   Expr
}

// Update is SQL's [with ...] update table set ... [from ...] [where ...] [returning ...].
type Update struct {
	span
	With      []CommonTable
	Recursive bool
	Table     RelationName
	Alias     Name
	Set       []Assignment
	From      FromItem
	Where     Expr
	Returning []SelectItem
}

// Delete is SQL's [with ...] delete from table [using ...] [where ...] [returning ...].
type Delete struct {
	span
	With      []CommonTable
	Recursive bool
	Table     RelationName
	Alias     Name
	Using     FromItem
	Where     Expr
	Returning []SelectItem
}
