package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
	"github.com/freshet-sql/freshet/internal/server/feed"
	"github.com/freshet-sql/freshet/sql"
)

type inferFlags struct {
	name    string
	options []string
}

func newInferCommand() *cobra.Command {
	var f inferFlags
	cmd := &cobra.Command{
		Use:   "infer FILE...",
		Short: "Print a define stream for a file",
		Long: `Looks at the start of each file, or of stdin for -, and prints a definition that
reads it. Comments say what the file leaves open.

` + inOptionsHelp,
		Example: "  freshet infer trades.csv.gz > trades.sql",
		Args:    needsArgs("a file"),
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.name, "name", "", "`name` of the stream, in place of the file's")
	cmd.Flags().StringArrayVarP(&f.options, "in-option", "i", nil, "set an option of input: `NAME=VALUE`")
	return cmd
}

func (f *inferFlags) run(cmd *cobra.Command, paths []string) error {
	var options format.Options
	for _, option := range f.options {
		if err := setOption(&options, option); err != nil {
			return usageError{err}
		}
	}
	for _, path := range paths {
		if err := f.infer(cmd, path, options); err != nil {
			return err
		}
	}
	return nil
}

func (f *inferFlags) infer(cmd *cobra.Command, path string, options format.Options) error {
	in := cmd.InOrStdin()
	if path != feed.Standard {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	options.FilePath = path
	schema, notes, err := codec.Infer(in, options)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), definitionText(cmp.Or(f.name, streamName(path)), schema, notes))
	return err
}

func definitionText(name string, schema column.Schema, notes []string) string {
	var text strings.Builder
	for _, note := range notes {
		fmt.Fprintf(&text, "-- %s\n", strings.Map(keepInComment, note))
	}
	columns := make([]string, len(schema))
	for i, field := range schema {
		columns[i] = fmt.Sprintf("  %s %s", quoteName(field.Name), field.Type)
	}
	fmt.Fprintf(&text, "define stream %s (\n%s\n);\n", quoteName(name), strings.Join(columns, ",\n"))
	return text.String()
}

// keepInComment stops a file's text from ending a comment, or starting a ${NAME} in it.
func keepInComment(r rune) rune {
	if r == '{' || unicode.IsControl(r) {
		return '_'
	}
	return r
}

// streamName makes EtfTrades of etf-trades.csv.gz.
func streamName(path string) string {
	base, _, _ := strings.Cut(filepath.Base(path), ".")
	var name []rune
	for _, word := range strings.FieldsFunc(base, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name = append(name, letters...)
	}
	if len(name) == 0 || !unicode.IsLetter(name[0]) {
		return "Input" + string(name)
	}
	return string(name)
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// quoteName puts a name in backquotes unless it can stand alone in an expression. Columns
// match whatever their punctuation, so that which no quotes make safe becomes an underscore.
func quoteName(name string) string {
	if e, err := sql.ParseExpression(&sql.Source{Text: name}); plainName.MatchString(name) && err == nil {
		if _, isLiteral := e.(*sql.Literal); !isLiteral {
			return name
		}
	}
	return "`" + strings.Map(func(r rune) rune {
		if r == '`' || r == '{' || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name) + "`"
}
