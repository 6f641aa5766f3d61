// Freshet is a streaming SQL engine. The command runs query files over input files,
// serves them to Postgres clients, and tests, checks and explains them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // named zones work on a machine without a zone database

	"github.com/spf13/cobra"
)

// The exit statuses beside 0.
const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a mistake in the command line.
type usageError struct{ error }

// errReported fails a command that has already said why.
var errReported = errors.New("the command failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "freshet",
		Short: "A streaming SQL engine",
		Long: `Freshet runs streaming queries over late and out-of-order events: on files,
or as a server that psql and any Postgres driver can query, feed and follow.

Exit status: 0 done, 1 a query, test or input failed, 2 wrong usage.`,
		Example: `  freshet run bars.sql --in Trades=trades.csv
  freshet serve bars.sql
  freshet test queries/`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRunCommand(), newServeCommand(), newTestCommand(), newCheckCommand(), newExplainCommand(), newInferCommand())
	root.AddCommand(newFmtCommand(), newReplayCommand(), newBackupCommand(), newDemoCommand(), newVersionCommand())
	offerChoices(root.Commands())
	return root
}

// execute runs a command line and returns the exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	started := false
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil // any error before this point is one of usage
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || !started {
		fmt.Fprintf(stderr, "freshet: %v\nusage: %s\nSee '%s --help'.\n", err, cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	}
	if !errors.Is(err, errReported) {
		printError(stderr, err)
	}
	return exitFailure
}

// needsArgs refuses a command line without arguments, and says what they should be.
func needsArgs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}

// keepFirstError is deferred. It cleans up, and reports a failure of that unless there has been an earlier one.
func keepFirstError(err *error, cleanUp func() error) {
	failure := cleanUp()
	if *err == nil {
		*err = failure
	}
}
