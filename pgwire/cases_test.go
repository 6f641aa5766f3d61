package pgwire_test

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/internal/testkit/wirecase"
	"github.com/freshet-sql/freshet/pgwire"
)

func TestQueryFilesOverTheWire(t *testing.T) {
	const directory = "../queries/"
	paths, err := casefile.Find(directory)
	must(t, err)
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, directory), func(t *testing.T) {
			file, err := casefile.Read(path)
			must(t, err)
			for _, extended := range []bool{false, true} {
				client := serve(t, pgwire.Config{}).connect()
				must(t, file.Run(wirecase.Target{Context: client.ctx, Conn: client.PgConn(), Extended: extended}))
			}
		})
	}
}
