// Package siddhi has the two stream functions that are built into Siddhi: #log and #pol2Cart.
package siddhi

import (
	"math"
	"strings"

	"github.com/freshet-sql/freshet/extensions"
)

// Extensions returns the stream functions of this package.
func Extensions() []extensions.Extension {
	return []extensions.Extension{{
		Name: "log", Signature: "log([priority,] [message,] [with.row])", MaxArgs: 3, Plan: planLog,
		Help: "Writes each row to the log, and passes it on.", Example: "from Trades#log('big trade')",
	}, {
		Name: "pol2Cart", Signature: "pol2Cart(theta, rho [, z])", MinArgs: 2, MaxArgs: 3, Plan: planCartesian,
		Help: "Adds the columns x and y for an angle in degrees and a distance.", Example: "from Radar#pol2Cart(bearing, distance)",
	}}
}

// stateless is a processor that is only a function.
type stateless func(extensions.Row)

func (process stateless) Process(row extensions.Row) { process(row) }
func (stateless) Save(extensions.Writer)             {}
func (stateless) Load(extensions.Reader)             {}

func planLog(call extensions.Call) func(extensions.Stream) extensions.Processor {
	var texts []extensions.Column
	var withRow extensions.Column
	last := call.Len() - 1
	chooses := last >= 0 && call.Type(last) == extensions.Bool
	if chooses {
		withRow = call.Column(last, extensions.Bool)
		last--
	}
	for arg := 0; arg <= last; arg++ {
		texts = append(texts, call.Column(arg, extensions.String))
	}
	return func(s extensions.Stream) extensions.Processor {
		return stateless(func(row extensions.Row) {
			var parts []string
			for _, text := range texts {
				if !s.IsNull(row, text) {
					parts = append(parts, s.Text(row, text))
				}
			}
			if !chooses || !s.IsNull(row, withRow) && s.Int(row, withRow) != 0 {
				parts = append(parts, s.Describe(row))
			}
			s.Log(strings.Join(parts, ": "))
			s.Emit(row)
		})
	}
}

func planCartesian(call extensions.Call) func(extensions.Stream) extensions.Processor {
	theta := call.Column(0, extensions.Double)
	rho := call.Column(1, extensions.Double)
	x := call.Add("x", extensions.Double)
	y := call.Add("y", extensions.Double)
	var height, z extensions.Column
	hasHeight := call.Len() == 3
	if hasHeight {
		height = call.Column(2, extensions.Double)
		z = call.Add("z", extensions.Double)
	}
	return func(s extensions.Stream) extensions.Processor {
		return stateless(func(row extensions.Row) {
			if !s.IsNull(row, theta) && !s.IsNull(row, rho) {
				sin, cos := math.Sincos(s.Float(row, theta) * math.Pi / 180)
				s.SetFloat(row, x, s.Float(row, rho)*cos)
				s.SetFloat(row, y, s.Float(row, rho)*sin)
			}
			if hasHeight && !s.IsNull(row, height) {
				s.SetFloat(row, z, s.Float(row, height))
			}
			s.Emit(row)
		})
	}
}
