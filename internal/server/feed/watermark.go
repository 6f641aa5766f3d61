package feed

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/operators/watermark"
)

// firstInputNumber numbers files after all sources of a stream.
const firstInputNumber = 1 << 60

// isWatermarkInput reports whether the file is an input of its stream's watermark. The rows of a live
// pipe count as a client's instead, since nothing but their absence can show that it is idle.
func (in *input) isWatermarkInput() bool {
	return in.Relation.Watermark != nil && (!in.isPipe() || !in.feed.config.Live)
}

func (in *input) asWatermarkInput() watermark.Input {
	return watermark.Input{Number: firstInputNumber + int64(slices.Index(in.feed.inputs, in)), Name: "file " + in.Path}
}

func (in *input) news(status watermark.Status) engine.InputNews {
	return engine.InputNews{Stream: in.Relation.Name, Input: in.asWatermarkInput(), Status: status}
}

// origins says where some rows of the input come from.
func (in *input) origins(rows int) []engine.Stretch {
	if !in.isWatermarkInput() {
		return nil
	}
	return []engine.Stretch{{Input: in.asWatermarkInput(), Rows: rows}}
}

func (f *Feed) tell(news []engine.InputNews) error {
	if news == nil {
		return nil
	}
	return f.submit(engine.Entry{Inputs: news})
}

// announce tells the streams that have been defined of their files.
func (f *Feed) announce() error {
	var news []engine.InputNews
	for _, in := range f.inputs {
		if in.isWatermarkInput() && !in.announced && f.host.Catalog().Relation(in.Relation.Name) != nil {
			in.announced = true
			news = append(news, in.news(watermark.Reading))
		}
	}
	return f.tell(news)
}

// endFormerInputs ends the files that an earlier run left unfinished, and that this one does not read.
func (f *Feed) endFormerInputs() error {
	var news []engine.InputNews
	for _, r := range f.host.Catalog().Relations() {
		if r.Watermark == nil {
			continue
		}
		for _, former := range f.host.Inputs(r.Name) {
			isFile := former.Number >= firstInputNumber && former.Input != watermark.Clients
			isRead := slices.ContainsFunc(f.inputs, func(in *input) bool {
				return in.announced && in.Relation.Name == r.Name && in.asWatermarkInput().Number == former.Number
			})
			if isFile && !isRead && former.Status != watermark.Ended {
				news = append(news, engine.InputNews{Stream: r.Name, Input: former.Input, Status: watermark.Ended})
			}
		}
	}
	return f.tell(news)
}

// reportEnded tells the watermarks of the active inputs that have no more rows. It leaves the logical batch open.
func (p *pump) reportEnded() error {
	var news []engine.InputNews
	for _, in := range p.active {
		if !in.hasRows() && in.isWatermarkInput() {
			news = append(news, in.news(watermark.Ended))
		}
	}
	if news == nil {
		return nil
	}
	return p.submit(engine.Entry{Inputs: news, Rows: &engine.Rows{Continues: true}})
}

// present returns the Present of the job's rows. A clock that stands still says nothing of how far ahead a row is.
func (f *Feed) present() int64 {
	hasWatermark := slices.ContainsFunc(f.inputs, func(in *input) bool { return in.Relation.Watermark != nil })
	if f.config.Live || !hasWatermark {
		return 0
	}
	return time.Now().UnixMicro()
}

// leadsIntoLiveRows reports whether the files are history that other inputs go on from, whose windows must stay open.
func (f *Feed) leadsIntoLiveRows() bool {
	lacksWatermark := func(in *input) bool { return in.Relation.IsStream() && in.Relation.Watermark == nil }
	hasWatermark := func(in *input) bool { return in.Relation.Watermark != nil }
	return f.config.Live && slices.ContainsFunc(f.inputs, hasWatermark) && !slices.ContainsFunc(f.inputs, lacksWatermark)
}
