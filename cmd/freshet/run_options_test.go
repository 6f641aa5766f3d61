package main

import (
	"strings"
	"testing"
)

func TestRunReadsFilesByTheirOptions(t *testing.T) {
	const query = "define stream S (sym string, at timestamp); from S insert into Out;"
	inDirectoryWith(t, map[string]string{
		"q.sql":     "\uFEFF" + query,
		"ACME.csv":  "at\n1711359000\n",
		"BOLT.csv":  "at\n1711359060\n",
		"feed.json": `{"s": "ACME", "data": [{"at": 20240325093000}]}`,
		"source.sql": `@source(type = 'file', file.uri = 'feed.json', tailing = 'false',
			@map(type = 'json', records = 'data', outer.sym = 's', times.at = 'yyyyMMddHHmmss'))` + query,
	})
	const glob = `run q.sql --in S=*.csv -i path=(?P<sym>\w+)\.csv`
	for _, c := range []struct {
		line, says string
		warnings   int
	}{
		{glob, "warning: ACME.csv: column at: as milliseconds, its numbers are all in January 1970", 1},
		{glob + " -i epoch.at=s", "ACME,2024-03-25 09:30:00+00\nBOLT,2024-03-25 09:31:00+00\n", 0},
		{"run source.sql", "ACME,2024-03-25 09:30:00+00\n", 0},
	} {
		var stdout, stderr strings.Builder
		status := execute(t.Context(), strings.Fields(c.line), nil, &stdout, &stderr)
		said := stdout.String() + stderr.String()
		if status != 0 || !strings.Contains(said, c.says) || strings.Count(said, "warning:") != c.warnings {
			t.Errorf("%s ended with %d, and said:\n%s", c.line, status, said)
		}
	}
}
