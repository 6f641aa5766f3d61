package format

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/internal/data/column"
)

func TestParquetFromAPipeIsCopiedOnlySoFar(t *testing.T) {
	var file bytes.Buffer
	if err := parquet.Write(&file, []struct{ N int64 }{{7}}); err != nil {
		t.Fatal(err)
	}
	defer func(was int64) { maxSpoolBytes = was }(maxSpoolBytes)
	for limit, want := range map[int]string{file.Len(): "7", file.Len() - 1: "failed: more than 0 GiB of Parquet must be read from a plain file"} {
		maxSpoolBytes = int64(limit)
		pipe := io.MultiReader(bytes.NewReader(file.Bytes()))
		expectLines(t, readAll(pipe, column.Schema{{Name: "N", Type: column.Long}}, Options{}), []string{want})
	}
}

func TestInferLooksOnlyAtTheStart(t *testing.T) {
	for lines, want := range map[int]string{inferBytes / 200: "(n string)", 2 * inferBytes / 100: "(n double)"} {
		text := "n\n" + strings.Repeat("1."+strings.Repeat("5", 97)+"\n", lines) + "word\n"
		if got, _, err := Infer(strings.NewReader(text), Options{}); err != nil || got.String() != want {
			t.Errorf("with a word after %d lines: got %v, %v; want %s", lines, got, err, want)
		}
	}
}
