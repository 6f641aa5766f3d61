package fileset

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
)

// addFolderColumns makes a column of each name that a folder like day=2024-03-05 has. It is null for files outside such a folder.
func (s *Set) addFolderColumns() {
	for i, file := range s.files {
		for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(file.Name)), "/") {
			name, text, isColumn := strings.Cut(folder, "=")
			if !isColumn || name == "" || s.inFiles.Index(name) >= 0 {
				continue
			}
			if s.Schema.Index(name) < 0 {
				texts := column.Vector{Type: column.String}
				texts.Repeat(column.NullOf(column.String), len(s.files))
				s.folders = append(s.folders, texts)
				s.Schema = append(s.Schema, column.Field{Name: name})
			}
			s.folders[s.Schema.Index(name)-len(s.inFiles)].Set(i, folderValue(text))
		}
	}
	for i := range s.folders {
		s.folders[i] = narrowest(s.folders[i])
		s.Schema[len(s.inFiles)+i].Type = s.folders[i].Type
	}
}

func folderValue(text string) column.Value {
	switch unescaped, err := url.PathUnescape(text); {
	case text == format.NullName:
		return column.NullOf(column.String)
	case text == format.EscapeName(""):
		return column.StringValue("")
	case err == nil:
		return column.StringValue(unescaped)
	}
	return column.StringValue(text)
}

// narrowest returns texts as longs or dates, if those are spelled just so. Thus 007 stays a text.
func narrowest(texts column.Vector) column.Vector {
	for _, t := range []column.Type{column.Long, column.Date} {
		if values, ok := allAs(t, &texts); ok {
			return values
		}
	}
	return texts
}

func allAs(t column.Type, texts *column.Vector) (values column.Vector, ok bool) {
	values.Type = t
	for row, text := range texts.Texts {
		if texts.IsNull(row) {
			values.AppendNull()
			continue
		}
		value, err := column.Parse(t, text)
		if err != nil || string(value.AppendText(nil)) != text {
			return values, false
		}
		values.Append(value)
	}
	return values, true
}

// isOutside reports whether the folders of a file rule out all its rows.
func (s *Set) isOutside(file int, bounds []chunks.Bound) bool {
	return slices.ContainsFunc(bounds, func(bound chunks.Bound) bool {
		if bound.Column < len(s.inFiles) {
			return false
		}
		value := s.folders[bound.Column-len(s.inFiles)].Value(file)
		return bound.Excludes(value, value)
	})
}
