package file

import (
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// NewOutput returns a sink that writes a stream to a file. It starts the file anew only with the stream's first row.
func NewOutput(stream, path string, options format.Options) connector.Output {
	return connector.Output{
		Stream: stream, Type: Type, Address: path, Options: options,
		NewSink: func(spec *connector.Spec, files connector.Files, fromFirstRow bool) connector.Sink {
			return &sink{path: path, files: files, append: !fromFirstRow, header: spec.Header}
		},
	}
}
