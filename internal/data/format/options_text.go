package format

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/sql"
)

// Set sets an option by the name and value that users write.
func (o *Options) Set(name, value string) error {
	name = sql.Fold(name)
	kind, col, isOfColumn := strings.Cut(name, ".")
	var err error
	switch {
	case isOfColumn && columnSetters[kind] != nil:
		err = columnSetters[kind](o, col, value)
	case setters[name] != nil:
		err = setters[name](o, value)
	default:
		return fmt.Errorf("there is no option %q; the options are %s, and for one column %s.NAME",
			name, listed(setters, ", "), listed(columnSetters, ".NAME, "))
	}
	if err != nil {
		return fmt.Errorf("option %s cannot be %q: %w", name, value, err)
	}
	return nil
}

var setters = map[string]func(o *Options, value string) error{
	"format":      func(o *Options, v string) error { return choose(&o.Format, formats, v) },
	"compression": func(o *Options, v string) error { return choose(&o.Compression, compressions, v) },
	"header":      func(o *Options, v string) error { return choose(&o.Header, headers, v) },
	"decimal":     func(o *Options, v string) error { return choose(&o.Decimal, decimals, v) },
	"dates":       func(o *Options, v string) error { return choose(&o.Dates, dateOrders, v) },
	"epoch":       func(o *Options, v string) error { return choose(&o.Epoch, epochs, v) },
	"missing":     func(o *Options, v string) error { return choose(&o.MissingIsNull, missingColumns, v) },
	"binary":      func(o *Options, v string) error { return choose(&o.HexBinary, binarySpellings, v) },
	"spreadsheet": func(o *Options, v string) error { return choose(&o.Spreadsheet, switches, v) },
	"quote":       func(o *Options, v string) error { return setCharacter(&o.Quote, v) },
	"escape":      func(o *Options, v string) error { return setCharacter(&o.Escape, v) },
	"line":        func(o *Options, v string) error { return setPattern(&o.LinePattern, v) },
	"path":        func(o *Options, v string) error { return setPattern(&o.FilePattern, v) },
	"separator":   (*Options).setSeparator,
	"delimiter":   (*Options).setSeparator,
	"null":        (*Options).setNull,
	"records":     (*Options).setRecords,
	"skip":        (*Options).setSkip,
	"zone":        (*Options).setZone,
	"times":       (*Options).setTimes,
	"encoding":    (*Options).setEncoding,
}

// columnSetters has the options that are written KIND.COLUMN.
var columnSetters = map[string]func(o *Options, col, value string) error{
	"column": func(o *Options, col, path string) error {
		o.Paths = with(o.Paths, col, path)
		return nil
	},
	"outer": func(o *Options, col, path string) error {
		o.OuterPaths = with(o.OuterPaths, col, path)
		return nil
	},
	"epoch": func(o *Options, col, name string) error {
		var epoch Epoch
		err := choose(&epoch, epochs, name)
		o.ColumnEpoch = with(o.ColumnEpoch, col, epoch)
		return err
	},
	"times": func(o *Options, col, text string) error {
		pattern, err := calendar.JavaPattern(text)
		o.ColumnTimes = with(o.ColumnTimes, col, pattern)
		return err
	},
}

// with returns a copy of a map that has one more entry.
func with[T any](old map[string]T, key string, value T) map[string]T {
	grown := map[string]T{}
	maps.Copy(grown, old)
	grown[key] = value
	return grown
}

var (
	formats = map[string]Format{
		"csv": CSV, "text": Text, "jsonl": JSONLines, "ndjson": JSONLines, "json": JSON, "parquet": Parquet, "lines": Lines,
	}
	epochs = map[string]Epoch{
		"s": {Unit: time.Second}, "ms": {Unit: time.Millisecond}, "us": {Unit: time.Microsecond}, "ns": {Unit: time.Nanosecond},
		"days": {Unit: 24 * time.Hour}, "excel": {Unit: 24 * time.Hour, Spreadsheet: true},
	}
	compressions    = map[string]Compression{"none": Plain, "gz": Gzip, "gzip": Gzip, "zst": Zstd, "zstd": Zstd}
	headers         = map[string]Header{"auto": AutoHeader, "true": WithHeader, "false": NoHeader, "skip": SkipHeader}
	dateOrders      = map[string]calendar.DateOrder{"dmy": calendar.DayFirst, "mdy": calendar.MonthFirst, "ymd": calendar.YearFirst}
	decimals        = map[string]byte{".": '.', "point": '.', ",": ',', "comma": ','}
	characters      = map[string]byte{"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "pipe": '|'}
	switches        = map[string]bool{"true": true, "false": false}
	missingColumns  = map[string]bool{"null": true, "error": false}
	binarySpellings = map[string]bool{"hex": true, "text": false}
)

func listed[T any](choices map[string]T, separator string) string {
	return strings.Join(slices.Sorted(maps.Keys(choices)), separator)
}

func choose[T any](option *T, choices map[string]T, value string) error {
	choice, ok := choices[strings.ToLower(value)]
	if !ok {
		return fmt.Errorf("write one of %s", listed(choices, ", "))
	}
	*option = choice
	return nil
}

func setCharacter(option *byte, value string) error {
	if len(value) == 1 && value[0] < 0x80 && !strings.ContainsAny(value, "\x00\r\n") {
		*option = value[0]
		return nil
	}
	if err := choose(option, characters, value); err != nil {
		return errors.New("write one ASCII character, or tab")
	}
	return nil
}

func setPattern(option **regexp.Regexp, value string) error {
	pattern, err := regexp.Compile(value)
	if err != nil {
		return err
	}
	if slices.Max(pattern.SubexpNames()) == "" {
		return errors.New(`name a group after each column that it fills, as in (?P<level>\w+)`)
	}
	*option = pattern
	return nil
}

func (o *Options) setSeparator(value string) error {
	o.Aligned = strings.EqualFold(value, "spaces")
	if o.Aligned {
		value = " "
	}
	return setCharacter(&o.Separator, value)
}

func (o *Options) setNull(value string) error {
	o.Null = &value
	return nil
}

func (o *Options) setRecords(value string) error {
	o.Records = value
	return nil
}

func (o *Options) setSkip(value string) error {
	lines, err := strconv.Atoi(value)
	if err != nil || lines < 0 {
		return errors.New("write a number of lines")
	}
	o.Skip = lines
	return nil
}

func (o *Options) setZone(value string) (err error) {
	switch value {
	case "":
		o.Zone = calendar.Zone{}
	case "Local":
		o.Zone = calendar.MachineZone()
	default:
		o.Zone, err = calendar.ParseZone(value)
	}
	if err != nil {
		return errors.New("write a name like Europe/Berlin or an offset like +01:00")
	}
	return nil
}

func (o *Options) setTimes(value string) (err error) {
	o.Times, err = calendar.JavaPattern(value)
	return err
}

func (o *Options) setEncoding(value string) error {
	named, err := htmlindex.Get(strings.Replace(strings.ToLower(value), "latin-", "latin", 1))
	if err != nil {
		return errors.New("write a name like latin1, windows-1250, utf-16le or shift_jis")
	}
	o.Encoding = named
	if named == unicode.UTF8 {
		o.Encoding = nil // its decoder would hide the bytes that are not UTF-8
	}
	return nil
}
