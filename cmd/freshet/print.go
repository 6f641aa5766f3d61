package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// printNotice returns a function that writes notices and warnings the way errors are written.
func printNotice(out io.Writer) func(*sql.Error) {
	return func(notice *sql.Error) {
		labelled := *notice
		labelled.Message = "notice: " + notice.Message
		if notice.Code == sql.Warning {
			labelled.Message = "warning: " + notice.Message
		}
		fmt.Fprintln(out, sql.Report(&labelled))
	}
}

func printWarning(out io.Writer) func(string) {
	return func(message string) { fmt.Fprintln(out, "warning:", message) }
}

func printResult(ctx context.Context, out io.Writer, result *session.Result) error {
	options := format.Options{Format: format.CSV}
	if result.Copy != nil {
		if result.Copy.Binary {
			return sql.Errorf(sql.Pos{}, sql.FeatureNotSupported, "a binary copy needs a client")
		}
		options = result.Copy.Options
	}
	encoder := codec.NewEncoder(result.Schema, options)
	text := encoder.AppendHeader(nil)
	flush := func() error {
		_, err := out.Write(text)
		text = text[:0]
		return err
	}
	err := result.Each(ctx, func(b *column.Batch) error {
		text = encoder.Append(text, b, 0, b.Len())
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// printLog writes what #log logs. Warnings come with the results of entries.
func printLog(cmd *cobra.Command) func(engine.Message) {
	return func(m engine.Message) {
		if !m.Warning {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", m.Query, m.Text)
		}
	}
}

func printError(out io.Writer, err error) {
	if e, ok := errors.AsType[*sql.Error](err); !ok || e.Pos.Source == nil {
		fmt.Fprint(out, "freshet: ")
	}
	fmt.Fprintln(out, sql.Report(err))
}
