package engine

import (
	"reflect"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
)

func TestEveryPartOfAnEntryComesBack(t *testing.T) {
	statement, err := parseStored("update T set n = $1 where name = $2")
	if err != nil {
		t.Fatal(err)
	}
	batch := &column.Batch{Cols: []column.Vector{{Type: column.String, Texts: []string{"a", ""}, Nulls: []bool{false, true}}}}
	entry := Entry{
		Clock: -5, Statement: statement, Params: []column.Value{column.NullOf(column.Long), column.StringValue("x")}, FromFile: true,
		Rows: &Rows{
			Parts: []Part{{"A", batch}, {"B", batch}}, Order: []uint8{1, 0, 0, 1}, Stamps: []int64{7, -1 << 63, 7, 9},
			Continues: true, Lenient: true, Unreadable: []Unreadable{{"A", "line 3", "\xff"}},
		},
		Position: &Position{"A", "file", "120"}, Snapshot: &Snapshot{"dir", 10, "state"},
		Origin: &Origin{1 << 63, true, 3}, retired: []definitionID{{4, catalog.Stream, "S"}, {5, catalog.StreamQuery, "q"}},
	}
	var out column.Encoder
	if err := entry.Encode(&out); err != nil {
		t.Fatal(err)
	}
	encoded := out.Bytes()
	if got, err := DecodeEntry(column.NewDecoder(encoded)); err != nil || !reflect.DeepEqual(got, entry) {
		t.Errorf("got %+v, %v", got, err)
	}
	for cut := range encoded {
		if _, err := DecodeEntry(column.NewDecoder(encoded[:cut])); err == nil {
			t.Errorf("the first %d bytes passed for an entry", cut)
		}
	}
	encoded[0] += 2
	if _, err := DecodeEntry(column.NewDecoder(encoded)); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a later format gave %v", err)
	}
}
