package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/fileset"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

// planFiles finds the files and the columns of read_csv, read_json or read_parquet.
func (s *Session) planFiles(p *sqlPlan, call *sql.Call) (*sqlplan.Relation, error) {
	function := sql.Fold(call.Name.Text)
	var path *sql.Literal
	if len(call.Args) > 0 {
		path, _ = call.Args[0].(*sql.Literal)
	}
	if path == nil || path.Kind != sql.StringLiteral {
		return nil, sql.Errorf(call.Pos, sql.InvalidParameterValue, "%s needs a path in quotes", function)
	}
	options, columns, err := fileOptions(strings.TrimPrefix(function, "read_"), call.Args[1:])
	if err != nil {
		return nil, err
	}
	files, err := s.options.Files.match(path)
	if err != nil {
		return nil, err
	}
	set, notes, err := fileset.Open(files, columns, options)
	if err != nil {
		return nil, sql.Errorf(path.Pos, sql.BadCopyFileFormat, "%v", err)
	}
	for _, note := range notes {
		s.notify(errorf(sql.Warning, "%s: %s", files[0].Name, note))
	}
	name := fmt.Sprintf("%s('%s')", function, path.Text)
	if p.virtual[name] != nil { // its options may differ
		name += " " + strconv.Itoa(len(p.virtual))
	}
	p.addVirtual(name, func() chunks.Rows { return set })
	return &sqlplan.Relation{Name: name, Schema: set.Schema}, nil
}

// fileOptions reads the arguments after the path. columns is nil unless they are stated.
func fileOptions(formatName string, args []sql.Expr) (options format.Options, columns column.Schema, err error) {
	err = options.Set("format", formatName)
	for _, arg := range args {
		name, value, isOption := asOption(arg)
		switch {
		case !isOption:
			err = errors.New("an option is written name => 'value'")
		case sql.Fold(name) == "columns":
			columns, err = parseColumns(value)
		default:
			err = options.Set(name, value)
		}
		if err != nil {
			return options, nil, sql.Errorf(arg.Position(), sql.InvalidParameterValue, "%v", err)
		}
	}
	return options, columns, err
}

func asOption(arg sql.Expr) (name, value string, ok bool) {
	pair, isPair := arg.(*sql.Binary)
	if !isPair || pair.Op != sql.Eq {
		return "", "", false
	}
	switch left := pair.Left.(type) {
	case *sql.Literal:
		name = left.Text
	case *sql.Column:
		name = strings.TrimPrefix(left.Qualifier.Text+"."+left.Name.Text, ".")
	}
	right, isLiteral := pair.Right.(*sql.Literal)
	if !isLiteral {
		return "", "", false
	}
	return name, right.Text, name != ""
}

func parseColumns(text string) (column.Schema, error) {
	statement, err := sql.ParseOne("define stream Columns ("+text+")", sql.Current)
	if err != nil {
		return nil, fmt.Errorf("columns is written like 'sym string, size long': %w", err)
	}
	definitions, err := planner.Define(catalog.New(), statement, nil)
	if err != nil {
		return nil, err
	}
	return definitions[0].Relations[0].Schema, nil
}

// match returns the files that a path or a glob names, if all of them may be read.
func (f Files) match(pattern *sql.Literal) ([]fileset.File, error) {
	names, err := f.expand(pattern)
	if err != nil {
		return nil, err
	}
	files := make([]fileset.File, len(names))
	for i, name := range names {
		path, err := f.resolve(&sql.Literal{Pos: pattern.Pos, Text: name})
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, sql.Errorf(pattern.Pos, sql.IOError, "cannot read %s: %v", name, errors.Unwrap(err))
		}
		if !info.Mode().IsRegular() {
			return nil, sql.Errorf(pattern.Pos, sql.WrongObjectType, "%s is not a file", name).
				WithHint("name the files of a folder with a glob, like '%s/*.csv'", strings.TrimRight(name, "/"))
		}
		files[i] = fileset.File{Name: name, Path: path, Size: info.Size()}
	}
	return files, nil
}

// expand returns paths that begin as the pattern does.
func (f Files) expand(pattern *sql.Literal) ([]string, error) {
	whole, err := f.resolve(pattern)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(whole); err == nil || !strings.ContainsAny(pattern.Text, "*?[{") {
		return []string{pattern.Text}, nil
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(pattern.Text))
	folder, err := f.resolve(&sql.Literal{Pos: pattern.Pos, Text: base})
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(os.DirFS(folder), glob,
		doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden(), doublestar.WithNoFollow())
	if err != nil {
		return nil, sql.Errorf(pattern.Pos, sql.IOError, "%s: %v", pattern.Text, err)
	}
	if len(names) == 0 {
		return nil, sql.Errorf(pattern.Pos, sql.IOError, "no file matches %s", pattern.Text)
	}
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	return format.InNaturalOrder(names), nil
}
