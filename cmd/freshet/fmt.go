package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/sql"
)

func newFmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt [--check] FILE...",
		Short: "Format query files in place",
		Long: `Gives query files uniform spacing, line breaks and indentation, and keywords in
lower case. Comments and expected results stay. A directory stands for the .sql
files under it. The files that change are listed.

A file with a syntax error is reported and left as it is, unless a --! comment
expects the error.`,
		Example: `  freshet fmt bars.sql
  freshet fmt --check queries/`,
		Args: needsArgs("a file or a directory"),
		RunE: func(cmd *cobra.Command, paths []string) error { return formatFiles(cmd, paths, check) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "change nothing; list the files that would change, and fail if there are any")
	return cmd
}

func formatFiles(cmd *cobra.Command, paths []string, check bool) error {
	files, err := casefile.Find(paths...)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("there is no .sql file in %s", strings.Join(paths, ", "))
	}
	var outcome error
	for _, path := range files {
		changed, err := formatFile(path, check)
		if err != nil {
			printError(cmd.ErrOrStderr(), err)
		} else if changed {
			fmt.Fprintln(cmd.OutOrStdout(), path)
		}
		if err != nil || changed && check {
			outcome = errReported
		}
	}
	return outcome
}

func formatFile(path string, check bool) (changed bool, err error) {
	text, err := format.ReadTextFile(path)
	if err != nil {
		return false, err
	}
	source := &sql.Source{Name: path, Text: text}
	if err := unexpectedSyntaxError(source); err != nil {
		return false, err
	}
	formatted := sql.Layout(source)
	changed = formatted != source.Text
	if check || !changed {
		return changed, nil
	}
	return true, os.WriteFile(path, []byte(formatted), 0o666)
}

// expectsError matches the comments after a statement, up to one that starts with --!.
var expectsError = regexp.MustCompile(`^(\s*--.*\n)*?\s*--!`)

// unexpectedSyntaxError passes over a statement with a ${NAME}, which may parse only once that has its value.
func unexpectedSyntaxError(source *sql.Source) error {
	for parsed := range sql.Statements(source) {
		hasVariable := strings.Contains(source.Text[parsed.Start:parsed.End], "${")
		if parsed.Err != nil && !hasVariable && !expectsError.MatchString(source.Text[parsed.End:]) {
			return parsed.Err
		}
	}
	return nil
}
