package codec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/sql"
)

// schemaOf reads "name type, ...".
func schemaOf(text string) (schema column.Schema) {
	for field := range strings.SplitSeq(text, ", ") {
		name, typeName, _ := strings.Cut(field, " ")
		i := slices.IndexFunc(allTypes, func(t column.Type) bool { return t.String() == typeName })
		schema = append(schema, column.Field{Name: name, Type: allTypes[i]})
	}
	return schema
}

// optionsOf reads "name=value ...", and the word exact.
func optionsOf(t *testing.T, text string) (o format.Options) {
	t.Helper()
	for _, option := range strings.Fields(text) {
		if name, value, _ := strings.Cut(option, "="); name == "exact" {
			o.Exact = true
		} else if err := o.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

// describe returns a line for each row and reject, in the order of the input.
func describe(b *format.Block) (lines []string) {
	rejects := b.Rejects
	for row := 0; row <= b.Rows.Len(); row++ {
		for ; len(rejects) > 0 && rejects[0].Row == row; rejects = rejects[1:] {
			lines = append(lines, rejects[0].Error())
		}
		if row < b.Rows.Len() {
			var values []string
			for _, v := range b.Rows.Cols {
				values = append(values, v.Value(row).String())
			}
			lines = append(lines, strings.Join(values, "|"))
		}
	}
	return lines
}

// failure has an error and its hint.
func failure(err error) string {
	if e, ok := errors.AsType[*sql.Error](err); ok && e.Hint != "" {
		return "failed: " + err.Error() + "; " + e.Hint
	}
	return "failed: " + err.Error()
}

func readAll(in io.Reader, schema column.Schema, o format.Options) (lines []string) {
	r, err := NewReader(context.Background(), in, schema, o)
	if err != nil {
		return []string{failure(err)}
	}
	defer r.Close()
	for {
		b, err := r.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return lines
		} else if err != nil {
			return append(lines, "failed: "+err.Error())
		}
		lines = append(lines, describe(b)...)
		for _, warning := range b.Warnings {
			lines = append(lines, "warning: "+warning)
		}
	}
}

func decodeAll(t *testing.T, payload []byte, schema column.Schema, o format.Options) []string {
	t.Helper()
	block, err := NewDecoder(schema, o).Decode(payload)
	if err != nil {
		t.Fatal(err)
	}
	return describe(block)
}

// expectLines compares lines, where a wanted one that ends in ... is a prefix.
func expectLines(t *testing.T, got, want []string) {
	t.Helper()
	same := func(got, want string) bool {
		prefix, open := strings.CutSuffix(want, "...")
		return got == want || open && strings.HasPrefix(got, prefix)
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || !same(got[i], want[i]) {
			t.Fatalf("from line %d got\n%.600q\nwant\n%.600q", i+1, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

const trade = "sym string, price double, size long"

func TestOrdinaryFilesReadLikeTheCleanOne(t *testing.T) {
	for name, c := range map[string]struct{ options, text string }{
		"clean":             {"", "sym,price,size\nÉa,1234.5,10\nb,,-2\n"},
		"no last newline":   {"", "sym,price,size\nÉa,1234.5,10\nb,,-2"},
		"CRLF":              {"", "sym,price,size\r\nÉa,1234.5,10\r\nb,,-2\r\n"},
		"mixed line ends":   {"", "sym,price,size\r\nÉa,1234.5,10\nb,,-2\r\n\x1a"},
		"CR":                {"", "sym,price,size\rÉa,1234.5,10\rb,,-2\r"},
		"BOM":               {"", "\uFEFFsym,price,size\nÉa,1234.5,10\nb,,-2\n"},
		"UTF-16":            {"", "\xff\xfe" + utf16LE("sym\tprice\tsize\r\nÉa\t1234.5\t10\r\nb\t\t-2\r\n")},
		"Latin-1":           {"encoding=latin-1", "sym,price,size\n\xc9a,1234.5,10\nb,,-2\n"},
		"decimal commas":    {"", "sym;price;size\nÉa;1.234,5;10\nb;;-2\n"},
		"grouped digits":    {"", "sym,price,size\nÉa,\"1,234.50\",10.0\nb,N/A,−2\n"},
		"titles and blanks": {"", "Trades, \"March\n,,\n\nsym,price,size\n\nÉa,1234.5,10\n,,\nb,,-2\n \n"},
		"other headers":     {"", "extra|SIZE| Price |\"S Y M\"\nx|10|1234.5|Éa\ny|-2||b\n"},
		"spaces":            {"", "sym, price, size\n\"Éa\", 1234.5, \"10\"\n b , , -2\n"},
		"trailing commas":   {"", "sym,price,size,\nÉa,1234.5,10,\nb,,-2,,,\n"},
		"all in quotes":     {"", "\"sym\",\"price\",\"size\"\n\"Éa\",\"1234.5\",\"10\"\n\"b\",\"\",\"-2\"\n"},
		"no header":         {"", "Éa;1234.5;10\nb;NA;-2\n"},
		"useless header":    {"header=skip", "x,y,z\nÉa,1234.5,10\nb,,-2\n"},
		"skipped lines":     {"skip=2 header=false", "sym,price,size\n\"\nÉa,1234.5,10\nb,,-2\n"},
		"renamed":           {"column.size=qty null=-999", "sym,price,qty\nÉa,1234.5,10\nb,-999,-2\n"},
		"text":              {"format=text exact", "\\303\\x89a\t1234.5\t10\nb\t\\N\t-2\n\\.\n"},
		"JSON Lines":        {"", `{"sym":"\u00c9a","price":1.2345e3,"size":10,"x":[{"y":"}"}]}` + "\n\n" + `{ "SIZE" : "-2", "sym":"b"}`},
		"JSON array":        {"", `[{"sym":"Éa","price":1234.5,"size":10},{"sym":"b","price":null,"size":-2}]`},
		"indented JSON":     {"", "{\n \"sym\": \"Éa\",\n \"price\": 1234.5,\n \"size\": 10\n}\n{\n \"sym\": \"b\",\n \"size\": -2\n}\n"},
		"JSON paths": {"records=d column.price=$.q[1].p",
			`{"d":[{"sym":"Éa","q":[0,{"p":1234.5}],"size":10},{"sym":"b","q":[],"size":-2}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			want, o := []string{"Éa|1234.5|10", "b|NULL|-2"}, optionsOf(t, c.options)
			expectLines(t, readAll(strings.NewReader(c.text), schemaOf(trade), o), want)
			expectLines(t, readAll(iotest.OneByteReader(strings.NewReader(c.text)), schemaOf(trade), o), want)
		})
	}
}

func utf16LE(text string) string {
	var wide []byte
	for _, r := range text {
		wide = append(wide, byte(r), byte(r>>8))
	}
	return string(wide)
}

func TestOddInput(t *testing.T) {
	for name, c := range map[string]struct{ schema, options, text, want string }{
		"bad rows": {trade, "", "sym,price,size\na,x,y\nb,1\nc,1,2,3\n\xff,1,2\nd,1,99999999999999999999\ne,1,2.5\nf,1,2\n", `
			line 2: column price: "x" is not a valid double
			line 3: expected 3 fields, found 2
			line 4: expected 3 fields, found 4
			line 5: column sym: the text is not UTF-8; name the file's encoding...
			line 6: column size: "99999999999999999999" is out of range for type long
			line 7: column size: "2.5" is not a valid long
			f|1|2`},
		"a short row beside a long one": {trade, "", "sym,price,size\na,1\n2,b,3,4\n", "line 2: expected...\nline 3: expected..."},
		"cut in quotes": {trade, "", "sym,price,size\n\"a\n\"b\",1,2\n\"c,\"\"\",3,4\n\"d\nd,5,6\n\"e\"e,7,8\n", `
			line 2: a quote is never closed
			b|1|2
			c,"|3|4
			line 5: a quote is never closed
			d|5|6
			line 7: text follows a closing quote...`},
		"NA is a name":       {trade, "", "sym,price,size\nNA,NA,NaN\n\"\",NaN,1\n,-0,1\n", "NA|NULL|NULL\n|NaN|1\nNULL|-0|1"},
		"unless R wrote it":  {trade, "", "\"sym\",\"price\",\"size\"\nNA,1,1\n\"NA\",1,1\n", "NULL|1|1\nNA|1|1"},
		"quotes say nothing": {trade, "", "\"sym\",\"price\",\"size\"\n\"\",\"1\",\"1\"\n\"NA\",\"\",\"1\"\n", "NULL|1|1\nNA|NULL|1"},
		"accounts":           {trade, "", "sym,price,size\na,\"(1,000.5)\",2-\n", "a|-1000.5|-2"},
		"comma in doubt": {trade, "", "sym;price;size\na;1,234;1\n",
			`line 2: column price: "1,234" is ambiguous: set the option decimal=comma or decimal=point`},
		"comma settled": {trade, "", "sym;price;size\na;1,234;1.000\nb;0,5;1\nc;1.234;1\n", "a|1.234|1000\nb|0.5|1\nc|1234|1"},
		"point under comma": {trade, "decimal=comma", "sym;price;size\na;1.5;1\n",
			`line 2: column price: "1.5" is not a number with a decimal comma`},
		"date in doubt":        {"d date", "", "d\n01/02/2020\n", `line 2: column d: "01/02/2020" is ambiguous: set the option dates=...`},
		"date settled":         {"d date", "", "d\n01/02/2020\n01/13/2020\n", "2020-01-02\n2020-01-13"},
		"missing column":       {trade, "", "sym,prize,size\na,1,2\n", `failed: there is no column "price" among sym, prize, size; ...`},
		"no column":            {trade, "", "a,b,c\na,1,2\n", `failed: no line names the columns sym, price, size; the first is "a,b,c"; ...`},
		"column twice":         {trade, "", "sym,price,size,size\n", "failed: the header names column size twice"},
		"the closest spelling": {"bid_size long", "", "BidSize,BID_SIZE\n1,2\n", "2"},
		"UTF-16 without mark":  {trade, "separator=;", utf16LE("sym,price,size\n"), "failed: the input is not UTF-8 text..."},
		"empty":                {trade, "", "", ""},
		"exact keeps blanks":   {"s string", "format=csv exact", "a\n\n\"\\.\"\n\\.\n", "a\nNULL\n\\."},
		"exact is exact": {trade, "format=csv exact escape=\\", ",,\n\"a\\\"\",NA,1\n",
			"NULL|NULL|NULL\nline 2: column price: \"NA\" is not a valid double"},
		"bad JSON Lines": {trade, "", "{\"sym\":\"a\n{\"sym\":1,\"size\":9007199254740993}\n{\"size\":1,}\n7\n{\"x\":1}\n{\"size\":true}\n{\"sym\":\"\\ud83d\\ude00\",\"price\":NaN}", `
			line 1: the JSON is cut short
			1|NULL|9007199254740993
			line 3: the JSON has "}" in place of a name in quotes
			line 4: a row must be a JSON object...
			line 5: the object has none of the columns...
			line 6: column size: "true" is not a valid long
			😀|NaN|NULL`},
		"bad JSON array": {trade, "", "[\n{\"size\":1 2},\n{\"size\":3}", `
			line 2: the JSON has "2" in place of a comma or }
			NULL|NULL|3
			failed: the JSON array is cut short...`},
		"nested JSON": {"a.b long, a object, l long[], e long", "",
			`{"e":1,"E":2,"a":{"b":5},"l":[1,null,"3"]}` + "\n" + `{"a.b":6}`, "5|{\"b\":5}|{1,NULL,3}|1\n6|NULL|NULL|NULL"},
		"damaged gzip":   {trade, "", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x01", "failed: the gzip data is damaged or cut short..."},
		"cut Parquet":    {trade, "", "PAR1\x15 and no more", "failed: the Parquet data is damaged or cut short..."},
		"a column, PAR1": {"par1 long, b long", "", "PAR1\tb\n1\t2\n", "1|2"},
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.FieldsFunc(c.want, func(r rune) bool { return r == '\n' || r == '\t' })
			expectLines(t, readAll(strings.NewReader(c.text), schemaOf(c.schema), optionsOf(t, c.options)), want)
		})
	}
}

func TestSpellingsOfTimes(t *testing.T) {
	for options, texts := range map[string][]string{
		"": {
			"2024-03-04T21:30Z", "2024-03-04 22:30:00.000000000+0100", "2024/3/4 21:30", "04.03.2024 21:30:00", "20240304T213000Z",
			"Mar 4, 2024 9:30 PM", "4th March 2024 at 9:30pm", "Mon, 04 Mar 2024 21:30:00 GMT", "Mon Mar  4 21:30:00 2024",
			"04/Mar/2024:16:30:00 -0500", "04-MAR-2024 21:30", "1709587800000", "20240304 213000", "2024-03-05 06:30 Asia/Tokyo",
		},
		"dates=mdy":                    {"3/4/24 9:30 PM"},
		"dates=dmy":                    {"4/3/2024 21:30", "4-Mar-24 21:30"},
		"zone=America/New_York":        {"2024-03-04 16:30", "2024-03-04 16:30 EST", "2024-03-04 21:30Z"},
		"zone=+05:30":                  {"2024-03-05 03:00"},
		"epoch=s":                      {"1709587800"},
		"epoch=excel":                  {"45355.8958333333"},
		"times=yyyyMMddHHmmssSSS":      {"20240304213000000", "20240304213000", "2024-03-04T21:30Z"},
		"times.at=HHmm/ddMMyy epoch=s": {"2130/040324", "1709587800"},
		"epoch.at=s times=yyyyMMdd":    {"1709587800"},
		"epoch=ns":                     {"1709587800000000000"},
	} {
		for _, text := range texts {
			expectLines(t, readTime(t, text, options), []string{"2024-03-04 21:30:00+00"})
		}
	}
	for options, text := range map[string]string{"": "2024-03-04 21:30:00.0000001", "epoch=s": "1709587800.0000001", "epoch=ns": "1709587800000000999"} {
		expectLines(t, readTime(t, text, options), []string{"2024-03-04 21:30:00+00", "warning: column at: its times have digits past the microsecond..."})
	}
	for _, text := range []string{"2023-02-29", "13/13/2020", "Mar 4, 2024 13:30 PM",
		"1709587800000000", "soon", "45355.5", "2024-03-04 21:30 EST", "20240304213000", "20240304213000000"} {
		expectLines(t, readTime(t, text, ""), []string{"line 2: column at: ..."})
	}
}

func readTime(t *testing.T, text, options string) []string {
	t.Helper()
	return readAll(strings.NewReader("at\n"+text), schemaOf("at timestamp"), optionsOf(t, "separator=; "+options))
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("x", format.MaxRecordBytes)
	var huge bytes.Buffer // a zstd frame that asks for a window of 1 GiB
	huge.WriteString("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00")
	for name, c := range map[string]struct{ text, want string }{
		"line": {"sym,price,size\n" + long + long + "\nb,x,2\na,1,2\n",
			"line 2: the record is longer than 4 MiB...\nline 3: column price...\na|1|2"},
		"open quote": {"sym,price,size\n\"a\n" + long[:format.MaxRecordBytes/2] + "\n" + long[:format.MaxRecordBytes/2] + "\na,1,2\n",
			"line 2: the record is longer...\nline 3: expected...\nline 4: expected...\na|1|2"},
		"columns": {"sym,price,size\n" + strings.Repeat("1,", format.MaxColumns) + "\na,1,2\n",
			"line 2: the row has more than 10000 fields\na|1|2"},
		"titles": {strings.Repeat("title\n", 101) + "sym,price,size\n",
			"failed: the header is on line 102, below more than 100 title rows; set the option skip=101"},
		"nesting": {"{\"x\":" + strings.Repeat("[", 1e6) + "\n{\"size\":1}\n",
			"line 1: the JSON is nested more than 100 deep\nNULL|NULL|1"},
		"object": {`[{"sym":"` + long + `"}]`, "failed: a JSON object is longer than 4 MiB..."},
		"window": {huge.String(), "failed: the zstd data needs a window of more than 128 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			expectLines(t, readAll(strings.NewReader(c.text), schemaOf(trade), format.Options{}), strings.Split(c.want, "\n"))
		})
	}
}

func TestRowsComeAsTheyArrive(t *testing.T) {
	for _, lines := range [][]string{{"sym,price,size\na,1,2\n", "a,1,2\nb"}, {"{\"sym\":\"a\",\"price\":1,\"size\":2}\n"}, {"a,1,2\n"}} {
		in, out := io.Pipe()
		send := func(line string) { _, _ = io.WriteString(out, line) } // a line that is lost fails the read
		go send(lines[0])
		r, err := NewReader(t.Context(), in, schemaOf(trade), format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range lines {
			if i > 0 {
				go send(lines[i])
			}
			b, err := r.Next(context.Background())
			if err != nil {
				t.Fatal(err)
			}
			expectLines(t, describe(b), []string{"a|1|2"})
		}
		r.Close()
		out.Close()
	}
}

func TestResume(t *testing.T) {
	rows := column.NewBatch(schemaOf(trade))
	for i := range int64(30_000) {
		rows.AppendRow(column.StringValue(fmt.Sprintf("two\nlines %d", i)), column.DoubleValue(1), column.LongValue(i))
	}
	for _, name := range []string{"a.csv", "a.csv.gz", "a.jsonl", "a.json", "a.parquet"} {
		data := write(t, rows, schemaOf(trade), format.ForOutput(name))
		if !strings.Contains(name, ".gz") && name != "a.parquet" {
			data = append(data, "oops\n"...)
		}
		r, err := NewReader(t.Context(), bytes.NewReader(data), schemaOf(trade), format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		first, err := r.Next(context.Background())
		if err != nil || first.Rows.Len() == rows.Len() {
			t.Fatalf("%s is not read in several blocks: %v", name, err)
		}
		got := append(describe(first), readAll(bytes.NewReader(data), schemaOf(trade), format.Options{Resume: first.End})...)
		r.Close()
		expectLines(t, got, readAll(bytes.NewReader(data), schemaOf(trade), format.Options{}))
	}
	expectLines(t, readAll(strings.NewReader("sym,price,size\n"), schemaOf(trade), format.Options{Resume: format.Position{Offset: 99}}),
		[]string{"failed: the input is shorter than when it was last read"})
}
