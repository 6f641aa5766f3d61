package sql

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write the results into testdata; review the diff")

var resultLine = regexp.MustCompile(`(?m)^--> .*\n`)

// goldenFiles returns the files of testdata, without their results.
func goldenFiles(t testing.TB) []*Source {
	files, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(files) == 0 {
		t.Fatalf("no test files: %v", err)
	}
	var sources []*Source
	for _, file := range files {
		sources = append(sources, &Source{Name: file, Text: resultLine.ReplaceAllString(readFile(t, file), "")})
	}
	return sources
}

func readFile(t testing.TB, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestGolden checks the tree or the error that follows each statement of testdata after "-->".
func TestGolden(t *testing.T) {
	for _, src := range goldenFiles(t) {
		var out strings.Builder
		copied := 0
		for parsed := range Statements(src) {
			out.WriteString(strings.TrimSpace(src.Text[copied:parsed.End]) + "\n")
			copied = parsed.End
			for line := range strings.SplitSeq(result(parsed), "\n") {
				out.WriteString("--> " + line + "\n")
			}
		}
		if *rewrite {
			if err := os.WriteFile(src.Name, []byte(out.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if out.String() != readFile(t, src.Name) {
			t.Errorf("%s has other results; see them with go test -rewrite and git diff", src.Name)
		}
	}
}

func result(parsed Parsed) string {
	if parsed.Err != nil {
		_, report, _ := strings.Cut(Report(parsed.Err), ": ")
		return regexp.MustCompile(`(?m)^ *\d* \|`).ReplaceAllString(report, "|")
	}
	return dump(reflect.ValueOf(parsed.Statement))
}

// dump prints the fields of a node that are set, and each operator in parentheses of its own.
func dump(v reflect.Value) string {
	switch node := v.Interface().(type) {
	case Name:
		return node.Text
	case RelationName:
		return node.String()
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", dump(reflect.ValueOf(node.Left)), node.Op, dump(reflect.ValueOf(node.Right)))
	case *Unary:
		return fmt.Sprintf("(%s %s)", node.Op, dump(reflect.ValueOf(node.X)))
	case *Literal:
		if node.Kind == DurationLiteral {
			return fmt.Sprint(node.Int, "us")
		}
		return Format(node)
	case *Column, *Param, *Star, *Default:
		return Format(node.(Expr))
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return dump(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[Pos]() && !value.IsZero() {
				parts = append(parts, strings.TrimPrefix(field.Name+":", "Expr:")+dump(value))
			}
		}
		if item, ok := v.Interface().(SelectItem); ok && item.Aliases == nil {
			return strings.Join(parts, " ")
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v.Interface())
}
