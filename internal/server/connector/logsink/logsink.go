// Package logsink writes rows to the server's log.
package logsink

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "log".
var Type = connector.Type{Name: "log", NewSink: newSink}

var levels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo,
	"warn": slog.LevelWarn, "error": slog.LevelError, "fatal": slog.LevelError,
}

type sink struct {
	prefix string
	level  slog.Level
	hide   func(string) string
}

func newSink(s *connector.Settings) connector.Sink {
	return &sink{
		hide:   s.Hide,
		prefix: s.Hide(cmp.Or(s.Text("prefix"), s.Relation.Name)),
		level:  levels[s.Choice("priority", "info", "trace", "debug", "warn", "error", "fatal")],
	}
}

func (*sink) Open(context.Context, connector.Progress) error { return nil }

func (k *sink) Write(ctx context.Context, rows *connector.Rows) (int, error) {
	for row := range rows.Len() {
		rows.Log().Log(ctx, k.level, k.prefix, "id", rows.ID(row), "row", k.hide(string(rows.Message(row))))
	}
	return rows.Len(), nil
}

func (*sink) Close() {}
