package column

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"
)

func TestParseAndPrint(t *testing.T) {
	for _, c := range []struct {
		typ              Type
		text, want, json string
	}{
		{Bool, " YES ", "t", "true"},
		{Int, "+2147483647", "2147483647", "2147483647"},
		{Long, "-9223372036854775808", "-9223372036854775808", "-9223372036854775808"},
		{Float, "0.1", "0.1", "0.1"},
		{Double, "1e15", "1e+15", "1e+15"},
		{Double, "-inf", "-Infinity", `"-Infinity"`},
		{Double, "nan", "NaN", `"NaN"`},
		{Timestamp, "2024-3-4T9:30+01", "2024-03-04 08:30:00+00", `"2024-03-04T08:30:00+00:00"`},
		{Timestamp, "1969-12-31 23:59:59,9999999 UTC", "1969-12-31 23:59:59.999999+00", `"1969-12-31T23:59:59.999999+00:00"`},
		{Timestamp, "20240105", "2024-01-05 00:00:00+00", `"2024-01-05T00:00:00+00:00"`},
		{Timestamp, "epoch", "1970-01-01 00:00:00+00", `"1970-01-01T00:00:00+00:00"`},
		{Timestamp, "2024-02-29 24:00:00", "2024-03-01 00:00:00+00", `"2024-03-01T00:00:00+00:00"`},
		{Date, "0001-01-01 23:00-05", "0001-01-01", `"0001-01-01"`},
		{Time, "9:05:00.250", "09:05:00.25", `"09:05:00.25"`},
		{String, " a\"é\n\x01", " a\"é\n\x01", `" a\"é\n\u0001"`},
		{Object, ` {"a":1} `, `{"a":1}`, `{"a":1}`},
		{ArrayOf(String), `[a, "b c", null, "NULL"]`, `{a,"b c",NULL,"NULL"}`, `["a","b c",null,"NULL"]`},
	} {
		v, err := Parse(c.typ, c.text)
		if got := string(v.AppendJSON(nil)); err != nil || v.String() != c.want || got != c.json {
			t.Errorf("%s %q is %s and %s, %v", c.typ, c.text, v, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for typ, texts := range map[Type][]string{
		Bool: {"", "2"}, Long: {"1.0", "1_000", "0x10"}, Double: {"0x1p2", "1_0", "."}, String: {"\xff"}, Object: {"{"},
		Timestamp: {"2023-02-29", "1900-02-29 00:00:00", "2024-04-31 00:00:00", "2024-00-10 00:00:00", "2024-01-01 00:60:00",
			"2024-01-01 24:00:01", "2024-01-01 0a:00:00", "2024-01-01 00:00:000", "2024-01-01 00:00+19", "24-01-01"},
		Time: {"25:00", "9"}, ArrayOf(Long): {"{1,}", "{{1}}", "1"},
	} {
		for _, text := range texts {
			if v, err := Parse(typ, text); err == nil {
				t.Errorf("%s %q is read as %s", typ, text, v)
			}
		}
	}
	if _, err := Parse(Int, "2147483648"); !errors.Is(err, ErrRange) {
		t.Errorf("an int that is too large gives %v", err)
	}
	if _, err := Parse(Long, strings.Repeat("x", 1000)); len(err.Error()) > 200 {
		t.Errorf("the error repeats all of a long text")
	}
}

func TestJSONRowsAreValid(t *testing.T) {
	values := []Value{StringValue("a\xff\\\u2028"), DoubleValue(math.Inf(1)), NullOf(Long)}
	schema := Schema{{Name: `"`, Type: String}, {Name: "x", Type: Double}, {Name: "n", Type: Long}}
	var got map[string]*string
	text := AppendJSONRow(nil, schema, func(col int) Value { return values[col] })
	if err := json.Unmarshal(text, &got); err != nil || *got[`"`] != "a\uFFFD\\\u2028" || *got["x"] != "Infinity" || got["n"] != nil {
		t.Errorf("%s: %v", text, err)
	}
}
