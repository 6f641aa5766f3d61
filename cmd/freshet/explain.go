package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

func newExplainCommand() *cobra.Command {
	var statement sql.Explain
	cmd := &cobra.Command{
		Use:   "explain FILE.sql...",
		Short: "Show the operators that query files would run",
		Long: `Plans the files without running them, and prints each query's operators in the
order that rows pass them. State that can grow without limit is marked.`,
		Example: `  freshet explain bars.sql
  freshet explain --format mermaid bars.sql > bars.mmd`,
		Args: needsArgs("a query file"),
		RunE: func(cmd *cobra.Command, paths []string) error { return explainFiles(cmd, paths, &statement) },
	}
	cmd.Flags().StringVar(&statement.Format.Text, "format", "text", "text or mermaid")
	cmd.Flags().StringVar(&statement.Name.Text, "only", "", "show only the query of this `name`, or those that write or read this stream")
	return cmd
}

func explainFiles(cmd *cobra.Command, paths []string, statement *sql.Explain) error {
	if format := statement.Format; !format.Is("text") && !format.Is("mermaid") {
		return usageError{fmt.Errorf("--format is text or mermaid, not %q", format.Text)}
	}
	s, err := planFiles(cmd, paths)
	if err != nil {
		return err
	}
	return s.Run(cmd.Context(), statement, func(ctx context.Context, result *session.Result) error {
		return result.Each(ctx, func(b *column.Batch) error {
			for _, line := range b.Cols[0].Texts {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), line); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
