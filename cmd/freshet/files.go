package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/feed"
	"github.com/freshet-sql/freshet/sql"
)

// fileFlags are the flags with which run and serve read and write files.
type fileFlags struct {
	in, out               []string
	inOptions, outOptions []string
	replay                []string
	speed                 float64
	strict                bool
	logged                bool // the input is a server's log

	sources []feed.File // of @source, by the names of their relations
	sunk    []string    // the streams whose @sink is connected
}

const inOptionsHelp = `Input is recognised by its content: CSV, JSON Lines, JSON arrays or Parquet, plain or
packed with gzip or zstd. Columns match by name. The options of input are

  separator=C|spaces  quote=C  escape=C  null=TEXT  header=true|false|skip  skip=LINES
  encoding=latin1  decimal=comma|point  dates=dmy|mdy|ymd  zone=Europe/Berlin
  epoch[.NAME]=s|ms|us|ns|days|excel  times[.NAME]=yyyyMMddHHmmss  binary=hex
  column.NAME=HEADER|PLACE|json.path  missing=null  records=FIELD  outer.NAME=json.path
  line=REGEX  path=REGEX  format=csv|text|jsonl|json|parquet|lines`

func (f *fileFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.in, "in", nil, "feed a stream or table: `STREAM=FILE`, a glob in quotes, or - for stdin")
	flags.StringArrayVarP(&f.inOptions, "in-option", "i", nil, "set an option of input: `[STREAM:]NAME=VALUE`")
	f.registerOutputs(flags)
	flags.StringArrayVar(&f.replay, "replay", nil, "let the clock follow a time column: `[STREAM:]COLUMN`")
	flags.Float64Var(&f.speed, "speed", 0, "replay at this `multiple` of real time, not at full speed")
	flags.BoolVar(&f.strict, "strict", false, "fail at the first row that cannot be read")
}

func (f *fileFlags) registerOutputs(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.out, "out", nil, "write a stream or table: `STREAM=FILE`, or - for stdout")
	flags.StringArrayVarP(&f.outOptions, "out-option", "o", nil, "set an option of output: `[STREAM:]NAME=VALUE`")
}

// dataFile matches the name of a file that holds rows.
var dataFile = regexp.MustCompile(`(?i)\.(csv|tsv|json|jsonl|ndjson|parquet|gz|zst)$`)

// noInputsAmongArgs refuses an input that stands where query files do.
func noInputsAmongArgs(_ *cobra.Command, args []string) error {
	if i := slices.IndexFunc(args, dataFile.MatchString); i >= 0 {
		return fmt.Errorf("%s is no query file; each input needs its own --in STREAM=FILE, and a glob needs quotes", args[i])
	}
	return nil
}

// checkNotOverwritten refuses an output that is the file of some statements.
func checkNotOverwritten(statements []sql.Statement, outputs []feed.File) error {
	sources := map[*sql.Source]bool{}
	for _, s := range statements {
		sources[s.Position().Source] = true
	}
	for _, out := range outputs {
		target, err := os.Stat(out.Path)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for source := range sources {
			if query, err := os.Stat(source.Name); err == nil && os.SameFile(query, target) {
				return fmt.Errorf("--out %s would overwrite a query file", out.Path)
			}
		}
	}
	return nil
}

// resolve adds the flags to a config, by the names in the catalog that the job will have. A file without
// a stream's name goes to the only one of sources or results.
func (f *fileFlags) resolve(config *feed.Config, c *catalog.Catalog, sources, results []*catalog.Relation) (err error) {
	config.Speed = f.speed
	config.Strict = f.strict
	config.Inputs, err = resolveFiles("--in", f.in, c, sources)
	if err != nil {
		return err
	}
	config.Inputs = f.withSources(config.Inputs, c)
	config.Outputs, err = resolveFiles("--out", f.out, c, results)
	if err != nil {
		return err
	}
	stdin := 0
	for _, file := range config.Inputs {
		if file.Path == feed.Standard {
			stdin++
		}
	}
	for i, file := range config.Outputs {
		config.Outputs[i].Options = format.ForOutput(file.Path)
	}
	switch {
	case stdin > 1:
		return errors.New("only one --in can be stdin")
	case f.speed < 0 || math.IsNaN(f.speed) || math.IsInf(f.speed, 0):
		return errors.New("--speed must be a number above zero")
	case f.speed > 0 && len(f.replay) == 0:
		return errors.New("--speed needs --replay")
	}
	if err := setOptions("--in", f.inOptions, config.Inputs); err != nil {
		return err
	}
	if err := setOptions("--out", f.outOptions, config.Outputs); err != nil {
		return err
	}
	return f.setReplay(config.Inputs)
}

func resolveFiles(flag string, values []string, c *catalog.Catalog, likely []*catalog.Relation) (files []feed.File, err error) {
	for _, value := range values {
		name, path, named := strings.Cut(value, "=")
		file := feed.File{Path: path}
		switch {
		case named && path != "" && !strings.ContainsAny(name, `/\`):
			file.Relation, err = c.Resolve(sql.RelationName{Name: sql.Name{Text: name}})
			if err != nil {
				return nil, fmt.Errorf("%s %s: %s", flag, value, sql.Report(err))
			}
		case len(likely) == 1 && value != "" && c.Relation(name) == nil:
			file = feed.File{Relation: likely[0], Path: value}
		default:
			return nil, fmt.Errorf("%s takes STREAM=FILE, not %q", flag, value)
		}
		files = append(files, file)
	}
	return files, nil
}

// scoped splits [STREAM:]rest, and returns whether a file is meant.
func scoped(value string) (rest string, means func(feed.File) bool) {
	stream, rest, found := strings.Cut(value, ":")
	if !found || strings.Contains(stream, "=") {
		return value, func(feed.File) bool { return true }
	}
	return rest, func(file feed.File) bool { return strings.EqualFold(file.Relation.Name, stream) }
}

func setOptions(flag string, values []string, files []feed.File) error {
	for _, value := range values {
		option, means := scoped(value)
		if !slices.ContainsFunc(files, means) {
			return fmt.Errorf("%s-option %s fits no %s", flag, value, flag)
		}
		for i := range files {
			if means(files[i]) {
				if err := setOption(&files[i].Options, option); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func setOption(o *format.Options, option string) error {
	name, value, found := strings.Cut(option, "=")
	if !found {
		return fmt.Errorf("an option is NAME=VALUE, not %q", option)
	}
	return o.Set(name, value)
}

func (f *fileFlags) setReplay(inputs []feed.File) error {
	for _, value := range f.replay {
		name, means := scoped(value)
		found := false
		for i, file := range inputs {
			if means(file) && file.Relation.Kind != catalog.Table && file.Relation.Schema.Index(name) >= 0 {
				inputs[i].Replay = name
				found = true
			}
		}
		if !found {
			return fmt.Errorf("--replay %s: no stream with an --in has that column", value)
		}
	}
	for _, file := range inputs {
		if len(f.replay) > 0 && file.Replay == "" && file.Relation.Kind != catalog.Table {
			return fmt.Errorf("stream %[1]s has no column to replay; name one with --replay %[1]s:COLUMN, or make it a table",
				file.Relation.Name)
		}
	}
	return nil
}
