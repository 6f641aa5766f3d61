package codec

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/freshet-sql/freshet/internal/data/format"
)

func TestParquetOfDuckDB(t *testing.T) {
	data, err := os.ReadFile("testdata/duckdb.parquet")
	if err != nil {
		t.Fatal(err)
	}
	schema, _, err := Infer(bytes.NewReader(data), format.Options{})
	if want := "(yes bool, tiny int, big long, unsigned long, single float, small_decimal decimal(9,3), wide_decimal decimal(30,2), text string, " +
		"nanos timestamp(9), zoned timestamp, day date, clock time, span interval, list int[], struct.x.y string, document object, id string)"; err != nil || schema.String() != want {
		t.Fatalf("the columns are %v, %v", schema, err)
	}
	expectLines(t, readAll(bytes.NewReader(data), schema, format.Options{}), []string{
		"t|1|9007199254740993|4000000000|1.5|-12.345|-1234567.25|é,x|2024-01-02 03:04:05.123456789+00|2024-01-02 02:04:05+00|" +
			`1960-01-02|09:30:00.25|1 mon 2 days 00:00:03|{1,NULL,3}|z|{"a":1}|550e8400-e29b-41d4-a716-446655440000`,
		strings.Repeat("NULL|", 13) + "{}|NULL|NULL|NULL",
	})
	for columns, want := range map[string]string{
		"nanos timestamp, zoned long, wide_decimal string, tiny double": "2024-01-01 18:04:05.123456+00|1704161045000|-1234567.25|1\nNULL|NULL|NULL|NULL\n" +
			"warning: column nanos: its times have digits past the microsecond...",
		"big int":   "line 1: column big: \"9007199254740993\" is out of range for type int\nNULL",
		"list long": "failed: column list cannot be read as long...",
	} {
		expectLines(t, readAll(bytes.NewReader(data), schemaOf(columns), optionsOf(t, "zone=Asia/Tokyo")), strings.Split(want, "\n"))
	}
}

func TestParquetDeltasOf33Bits(t *testing.T) {
	data, err := os.ReadFile("testdata/deltas.parquet")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i := range int64(100) {
		unsigned := i * i * 2654435761 % (1 << 32)
		want = append(want, fmt.Sprintf("%d|%d|%d", unsigned-1<<31, unsigned, i))
	}
	want[2] = "NULL|2027808452|2"
	schema := schemaOf("n int, unsigned long, i int")
	expectLines(t, readAll(bytes.NewReader(data), schema, format.Options{}), want)
	expectLines(t, readAll(bytes.NewReader(data), schema, format.Options{Resume: format.Position{Line: 70}}), want[70:])
}

type halfType struct{ parquet.Type }

func (halfType) LogicalType() *meta.LogicalType { return &meta.LogicalType{Value: &meta.Float16Type{}} }

func TestParquetBytesAndHalfFloats(t *testing.T) {
	var file bytes.Buffer
	columns := parquet.Group{"digest": parquet.Leaf(parquet.ByteArrayType), "half": parquet.Leaf(halfType{parquet.FixedLenByteArrayType(2)}), "old": parquet.Leaf(parquet.ByteArrayType)}
	w := parquet.NewWriter(&file, parquet.NewSchema("rows", columns))
	for _, half := range []string{"\x00\x3e", "\x00\xb4", "\xff\x7b", "\x01\x00", "\x00\xfc", "\x01\x7c"} {
		row := parquet.Row{parquet.ByteArrayValue([]byte{0xff, 0}).Level(0, 0, 0),
			parquet.FixedLenByteArrayValue([]byte(half)).Level(0, 0, 1), parquet.ByteArrayValue([]byte("é")).Level(0, 0, 2)}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	schema, notes, err := Infer(bytes.NewReader(file.Bytes()), format.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expectLines(t, append(notes, schema.String()), []string{"(digest bytea, half float, old string)"})
	got := readAll(bytes.NewReader(file.Bytes()), schemaOf("venue string, half double, digest string"), optionsOf(t, "binary=hex missing=null"))
	expectLines(t, got, []string{`NULL|1.5|\xff00`, "NULL|-0.25|...", "NULL|65504|...", "NULL|5.960464477539063e-08|...", "NULL|-Infinity|...", "NULL|NaN|..."})
}

func TestDamagedParquetAsksForLittleMemory(t *testing.T) {
	sound, err := os.ReadFile("testdata/deltas.parquet")
	if err != nil {
		t.Fatal(err)
	}
	const twoBillion = "\xfe\xff\xff\xff\x07"
	schema := schemaOf("n int, i int, digest string")
	for at := range len(sound) - len(twoBillion) {
		data := bytes.Clone(sound)
		copy(data[at:], twoBillion)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		lines := readAll(bytes.NewReader(data), schema, format.Options{HexBinary: true})
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
			t.Errorf("damage at byte %d took %d MiB: %.200q", at, allocated>>20, lines)
		}
	}
}
