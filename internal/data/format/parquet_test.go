package format

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestParquetOfDuckDB(t *testing.T) {
	data, err := os.ReadFile("testdata/duckdb.parquet")
	if err != nil {
		t.Fatal(err)
	}
	schema, _, err := Infer(bytes.NewReader(data), Options{})
	if want := "(yes bool, tiny int, big long, unsigned long, single float, small_decimal double, wide_decimal double, text string, " +
		"nanos timestamp, zoned timestamp, day date, clock time, span interval, list int[], struct.x.y string, document object, id string)"; err != nil || schema.String() != want {
		t.Fatalf("the columns are %v, %v", schema, err)
	}
	expectLines(t, readAll(bytes.NewReader(data), schema, Options{}), []string{
		"t|1|9007199254740993|4000000000|1.5|-12.345|-1234567.25|é,x|2024-01-02 03:04:05.123456+00|2024-01-02 02:04:05+00|" +
			`1960-01-02|09:30:00.25|1 mon 2 days 00:00:03|{1,NULL,3}|z|{"a":1}|550e8400-e29b-41d4-a716-446655440000`,
		strings.Repeat("NULL|", 13) + "{}|NULL|NULL|NULL",
	})
	for columns, want := range map[string]string{
		"nanos timestamp, zoned long, wide_decimal string, tiny double": "2024-01-01 18:04:05.123456+00|1704161045000|-1234567.25|1\nNULL|NULL|NULL|NULL",
		"big int":   "line 1: column big: \"9007199254740993\" is out of range for type int\nNULL",
		"list long": "failed: column list cannot be read as long...",
	} {
		expectLines(t, readAll(bytes.NewReader(data), schemaOf(columns), optionsOf(t, "zone=Asia/Tokyo")), strings.Split(want, "\n"))
	}
}
