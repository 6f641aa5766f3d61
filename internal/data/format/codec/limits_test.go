package codec

import (
	"bytes"
	"io"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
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
		expectLines(t, readAll(pipe, column.Schema{{Name: "N", Type: column.Long}}, format.Options{}), []string{want})
	}
}
