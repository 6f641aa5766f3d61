package codec

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
)

var fuzzSchema = schemaOf("a long, b double, s string, t timestamp")

// readAnyhow reads by a given schema and by the inferred one. Whatever the input is,
// nothing may panic, and all that comes out must be text.
func readAnyhow(t *testing.T, data []byte, o format.Options) {
	lines := readAll(bytes.NewReader(data), fuzzSchema, o)
	if schema, _, err := Infer(bytes.NewReader(data), o); err == nil && len(schema) > 0 {
		lines = append(lines, readAll(bytes.NewReader(data), schema, o)...)
	}
	for _, line := range lines {
		isRow := !strings.HasPrefix(line, "failed: ") && !strings.HasPrefix(line, "line ") && !strings.HasPrefix(line, "warning: ")
		if isRow && !utf8.ValidString(line) {
			t.Errorf("the row %q is not UTF-8", line)
		}
	}
}

// readInPieces holds the cutter and the decoder of a stated format to the same records.
func readInPieces(t *testing.T, data []byte, o format.Options) {
	startsAsText := len(data) > 0 && data[0] >= ' ' && data[0] < utf8.RuneSelf && data[0] != '(' && data[0] != 'P'
	if !startsAsText || !bytes.Contains(data, []byte("\n")) {
		return // only a Reader unpacks, decodes and takes a carriage return for a newline
	}
	got := slices.DeleteFunc(readAll(trickleOf(data, 1), fuzzSchema, o), func(line string) bool { return strings.HasPrefix(line, "warning: ") })
	expectLines(t, got, decodeAll(t, data, fuzzSchema, o))
}

func FuzzCSV(f *testing.F) {
	const stated = " header=false decimal=. dates=ymd"
	options := []string{"", "missing=null column.a=1", "separator=spaces", "zone=Europe/Berlin times=yyMMdd", "header=skip null=0",
		"format=csv separator=spaces" + stated, "format=csv exact escape=\\", "format=text exact"}
	for i := range options {
		f.Add([]byte("a,b,s,t\n1,2.5,\"x,\"\"\",2024-03-04 09:30\r\n,,,\n"), uint8(i))
		f.Add([]byte("# title\nb; a ;t;s\n1.234,5; -7 ;3/4/24 9:30 PM;\\N\n\"\n1\t2 \\x41 45000.5\n"), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		o := optionsOf(t, options[int(choice)%len(options)])
		readAnyhow(t, data, o)
		if o.Exact {
			readInPieces(t, data, o)
		}
	})
}

func FuzzJSON(f *testing.F) {
	options := []string{"", "header=false", "header=skip", "records=r outer.s=s", "column.a=$[1].x column.t=T", "format=json", "format=jsonl"}
	for i := range options {
		f.Add([]byte(strings.Repeat(`{"a":1,"b":2.5e1,"s":"é","t":"2024-03-04","x":[{}]}`+"\n", 5)), uint8(i))
		f.Add([]byte("{\"s\":\"\\ud83d\\ude00\",\"r\":[\n{\"a\":1,\"A\":2},\n[1,2,\"x\",3]]}"), uint8(i))
		f.Add([]byte(`[["a","b","s","t"],[1,NaN,null,1711359000000]]`), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		o := optionsOf(t, options[int(choice)%len(options)])
		readAnyhow(t, data, o)
		if o.Format == format.JSONLines && !bytes.ContainsAny(data, "ABST[") { // no twins or arrays, which only files look for
			readInPieces(t, data, o)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("1 2.5 2024-03-04 text\n\n7\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		readAnyhow(t, data, optionsOf(t, `line=^(?P<a>\S+)(?:.(?P<b>\S+).(?P<t>\S+))?(?P<s>.*)`))
	})
}

func FuzzParquet(f *testing.F) {
	for _, name := range []string{"duckdb.parquet", "deltas.parquet"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	rows := column.NewBatch(fuzzSchema)
	r := rand.New(rand.NewPCG(1, 1))
	for col, field := range slices.Repeat(fuzzSchema, 3) {
		rows.Cols[col%len(fuzzSchema)].Append(randomValue(r, field.Type, true))
	}
	f.Add(write(f, rows, fuzzSchema, format.Options{Format: format.Parquet}))
	f.Fuzz(func(t *testing.T, data []byte) { readAnyhow(t, data, format.Options{Format: format.Parquet}) })
}
