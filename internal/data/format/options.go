package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Format is a way to write rows.
type Format uint8

// The formats. Detect reads whichever the input is, and writes CSV.
const (
	Detect    Format = iota
	CSV              // RFC 4180
	Text             // PostgreSQL's: tabs, backslash escapes and \N
	JSONLines        // an object on each line
	JSON             // an array of objects; as input, also objects one after another
	Parquet
)

// Compression is how output is packed. Input is recognised by its first bytes.
type Compression uint8

// The kinds of compression.
const (
	Plain Compression = iota
	Gzip
	Zstd
)

// Header says whether CSV or text starts with the names of its columns.
type Header uint8

// Without names, columns match by position.
const (
	AutoHeader Header = iota // looked for in input, written in output
	WithHeader               // required
	NoHeader
	SkipHeader // the first line of input is ignored; written in output
)

// Options say how rows are written. The zero value suits most files.
type Options struct {
	Format      Format
	Compression Compression
	Header      Header
	Separator   byte    // 0: detected, or the format's own
	Quote       byte    // 0: the double quote
	Escape      byte    // before a quote inside quotes; 0: the quote itself
	Null        *string // the bare text of null; nil: empty, or \N in Text
	// Exact reads as PostgreSQL's COPY does. Nothing is detected, a blank line is
	// a row, \. ends the data, and values have only PostgreSQL's spellings.
	Exact bool

	Encoding  encoding.Encoding // of input; nil: UTF-8, or what a byte order mark says
	Skip      int               // lines to ignore at the start of input
	Decimal   byte              // '.' or ','; 0: detected
	Dates     calendar.DateOrder
	Zone      calendar.Zone     // of input times without an offset
	EpochUnit time.Duration     // of a number in a timestamp column; 0: milliseconds
	Paths     map[string]string // by column, in lower case: its header name or JSON path
	Records   string            // the JSON field whose array holds the rows, or whose object is one
	Envelope  string            // a JSON field in which a row may be wrapped
	Fields    []int             // by column, its place in CSV without names; nil: its own
	Resume    Position          // the End of the last Block that an earlier Reader gave

	// These are by column, and may be shorter than the schema.
	ForceQuote   []bool // written in quotes unless null
	ForceNull    []bool // the text of null is null in quotes too
	ForceNotNull []bool // the text of null is a value

	Spreadsheet bool // write CSV that a spreadsheet will not run as formulas
}

func marked(columns []bool, col int) bool { return col < len(columns) && columns[col] }

// source returns the name or path under which a column is found in the input.
func (o *Options) source(f column.Field) string { return cmp.Or(o.Paths[sql.Fold(f.Name)], f.Name) }

// spreadsheetDay is the EpochUnit of a spreadsheet's times, which are local days since 1899-12-30.
const spreadsheetDay = 24 * time.Hour

var (
	formats = map[string]Format{
		"csv": CSV, "text": Text, "jsonl": JSONLines, "ndjson": JSONLines, "json": JSON, "parquet": Parquet,
	}
	compressions = map[string]Compression{"none": Plain, "gz": Gzip, "gzip": Gzip, "zst": Zstd, "zstd": Zstd}
	headers      = map[string]Header{"auto": AutoHeader, "true": WithHeader, "false": NoHeader, "skip": SkipHeader}
	dateOrders   = map[string]calendar.DateOrder{"dmy": calendar.DayFirst, "mdy": calendar.MonthFirst, "ymd": calendar.YearFirst}
	decimals     = map[string]byte{".": '.', "point": '.', ",": ',', "comma": ','}
	switches     = map[string]bool{"true": true, "false": false}
	epochUnits   = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond,
		"us": time.Microsecond, "ns": time.Nanosecond, "excel": spreadsheetDay}
	characters = map[string]byte{"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "pipe": '|'}
)

// ForOutput returns the options that a path's extensions imply, as in out.jsonl.gz.
func ForOutput(path string) Options {
	var o Options
	extension := func() string { return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")) }
	if o.Compression = compressions[extension()]; o.Compression != Plain {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if o.Format = formats[extension()]; extension() == "tsv" {
		o.Separator = '\t'
	}
	return o
}

var setters = map[string]func(o *Options, value string) error{
	"format":      func(o *Options, v string) error { return choose(&o.Format, formats, v) },
	"compression": func(o *Options, v string) error { return choose(&o.Compression, compressions, v) },
	"header":      func(o *Options, v string) error { return choose(&o.Header, headers, v) },
	"decimal":     func(o *Options, v string) error { return choose(&o.Decimal, decimals, v) },
	"dates":       func(o *Options, v string) error { return choose(&o.Dates, dateOrders, v) },
	"epoch":       func(o *Options, v string) error { return choose(&o.EpochUnit, epochUnits, v) },
	"spreadsheet": func(o *Options, v string) error { return choose(&o.Spreadsheet, switches, v) },
	"separator":   func(o *Options, v string) error { return character(&o.Separator, v) },
	"delimiter":   func(o *Options, v string) error { return character(&o.Separator, v) },
	"quote":       func(o *Options, v string) error { return character(&o.Quote, v) },
	"escape":      func(o *Options, v string) error { return character(&o.Escape, v) },
	"null":        func(o *Options, v string) error { o.Null = &v; return nil },
	"records":     func(o *Options, v string) error { o.Records = v; return nil },
	"skip": func(o *Options, v string) (err error) {
		if o.Skip, err = strconv.Atoi(v); err != nil || o.Skip < 0 {
			return errors.New("write a number of lines")
		}
		return nil
	},
	"zone": func(o *Options, v string) (err error) {
		switch v {
		case "":
			o.Zone = calendar.Zone{}
		case "Local":
			o.Zone = calendar.MachineZone()
		default:
			o.Zone, err = calendar.ParseZone(v)
		}
		if err != nil {
			return errors.New("write a name like Europe/Berlin or an offset like +01:00")
		}
		return nil
	},
	"encoding": func(o *Options, v string) (err error) {
		if o.Encoding, err = htmlindex.Get(strings.Replace(strings.ToLower(v), "latin-", "latin", 1)); err != nil {
			return errors.New("write a name like latin1, windows-1250, utf-16le or shift_jis")
		}
		if isUTF8(o.Encoding) {
			o.Encoding = nil
		}
		return nil
	},
}

func isUTF8(e encoding.Encoding) bool {
	name, _ := htmlindex.Name(e)
	return name == "utf-8"
}

// Set sets an option by the name and value that users write.
func (o *Options) Set(name, value string) error {
	name = sql.Fold(name)
	if col, ok := strings.CutPrefix(name, "column."); ok {
		paths := map[string]string{}
		maps.Copy(paths, o.Paths) // copies of o must not change
		paths[col], o.Paths = value, paths
		return nil
	}
	set, ok := setters[name]
	if !ok {
		return fmt.Errorf("there is no option %q; the options are %s and column.NAME", name, listed(setters))
	}
	if err := set(o, value); err != nil {
		return fmt.Errorf("option %s cannot be %q: %w", name, value, err)
	}
	return nil
}

func listed[T any](choices map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(choices)), ", ")
}

func choose[T any](option *T, choices map[string]T, value string) error {
	choice, ok := choices[strings.ToLower(value)]
	if !ok {
		return fmt.Errorf("write one of %s", listed(choices))
	}
	*option = choice
	return nil
}

func character(option *byte, value string) error {
	if len(value) == 1 && value[0] < 0x80 && !strings.ContainsAny(value, "\x00\r\n") {
		*option = value[0]
		return nil
	}
	if choose(option, characters, value) != nil {
		return errors.New("write one ASCII character, or tab")
	}
	return nil
}
