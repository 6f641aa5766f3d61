package pgvalue

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/freshet-sql/freshet/internal/data/column"
)

var samples = map[OID][]string{
	oidBool:        {"t", "f"},
	oidInt2:        {"-32768", "7"},
	oidInt4:        {"-2147483648", "0"},
	oidInt8:        {"9007199254740993", "-1"},
	oidOID:         {"4294967295"},
	oidFloat4:      {"1.5", "-0.1", "Infinity"},
	oidFloat8:      {"0.1", "-1e+300", "NaN"},
	oidNumeric:     {"0", "12345.678", "-0.00001234", "100000000", "NaN"},
	oidTimestamptz: {"2024-03-04 09:30:00.000001+00", "1969-12-31 23:59:59+00", "0001-01-01 00:00:00+00", "9999-12-31 23:59:59.999999+00"},
	oidTimestamp:   {"2024-03-04 09:30:00"},
	oidDate:        {"1999-12-31", "2024-02-29", "0001-01-01", "9999-12-31"},
	oidTime:        {"00:00:00", "23:59:59.5"},
	oidInterval:    {"1 year 2 mons 3 days 04:05:06.7", "-00:00:01"},
	oidText:        {"", "naïve"},
	oidVarchar:     {"x"},
	oidUUID:        {"00010203-0405-0607-0809-0a0b0c0d0e0f"},
	oidJSON:        {`[1,"a"]`},
	oidJSONB:       {`{"a":[1,null]}`},
	1016:           {"{}", "{1,NULL,3}"},
	1005:           {"{1,2}"},
	1009:           {`{"","a b",NULL}`},
	1022:           {"{0.5}"},
	1185:           {`{"2024-03-04 09:30:00+00"}`},
}

// reference returns the binary form of a value as pgx writes it.
func reference(t *testing.T, oid OID, text string) []byte {
	types := pgtype.NewMap()
	var value any
	if err := types.Scan(oid, pgtype.TextFormatCode, []byte(text), &value); err != nil {
		t.Fatal(err)
	}
	data, err := types.Encode(oid, pgtype.BinaryFormatCode, value, []byte{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBinaryAgreesWithPgx(t *testing.T) {
	for oid, texts := range samples {
		for _, text := range texts {
			decoder, data := NewDecoder(oid, nil), reference(t, oid, text)
			want, err := decoder.Text([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := decoder.Binary(data); err != nil || got.String() != want.String() {
				t.Errorf("OID %d: read %v, %v; want %v", oid, got, err, want)
			}
			if out, _ := Describe(want.Type); out == oid && text != "NaN" && text != "{}" { // these have several forms
				if got := AppendField(nil, want, Format{Binary: true})[4:]; !bytes.Equal(got, data) {
					t.Errorf("OID %d: wrote %q as %x, want %x", oid, text, got, data)
				}
			}
		}
	}
}

func TestDamagedBinaryIsRefusedOrPrintable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	refused := 0
	for oid, texts := range samples {
		for _, text := range texts {
			sound := reference(t, oid, text)
			for range 300 {
				data := bytes.Clone(sound[:len(sound)-random.IntN(2)*random.IntN(len(sound)+1)])
				if len(data) > 0 {
					data[random.IntN(len(data))] = byte(random.Uint32())
				}
				v, err := NewDecoder(oid, nil).Binary(data)
				if err != nil {
					refused++
					continue
				}
				if v.Type.Elem() == column.Interval {
					continue // its text is limited to a narrower range
				}
				if _, err := column.Parse(v.Type, string(v.AppendText(nil))); err != nil {
					t.Fatalf("OID %d: %x gave a value that does not read back: %v", oid, data, err)
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
