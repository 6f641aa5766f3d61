// Embed runs Freshet inside a program, and adds a stream function to it.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/freshet-sql/freshet"
	"github.com/freshet-sql/freshet/extensions"
)

// deadband passes a row only when its value has moved far enough from the last one passed.
type deadband struct {
	stream  extensions.Stream
	value   extensions.Column
	band    float64
	started bool // a row has been passed, whose value is last
	last    float64
}

func planDeadband(call extensions.Call) func(extensions.Stream) extensions.Processor {
	value := call.Column(0, extensions.Double)
	band := call.Float(1, "band")
	return func(s extensions.Stream) extensions.Processor { return &deadband{stream: s, value: value, band: band} }
}

func (d *deadband) Process(row extensions.Row) {
	x := d.stream.Float(row, d.value)
	if d.stream.IsNull(row, d.value) || d.started && math.Abs(x-d.last) < d.band {
		d.stream.Discard(row)
		return
	}
	d.started = true
	d.last = x
	d.stream.Emit(row)
}

func (d *deadband) Save(w extensions.Writer) {
	w.Bool(d.started)
	w.Float(d.last)
}

func (d *deadband) Load(r extensions.Reader) {
	d.started = r.Bool()
	d.last = r.Float()
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	err := freshet.RegisterExtension(extensions.Extension{
		Name: "sensor:deadband", Signature: "sensor:deadband(value, band)", MinArgs: 2, MaxArgs: 2, Plan: planDeadband,
		Help: "Passes a row when its value has moved by the band or more.",
	})
	if err != nil {
		return err
	}
	engine, err := freshet.Open(freshet.Options{})
	if err != nil {
		return err
	}
	defer engine.Close()
	err = engine.Exec(ctx, `
		define stream Readings (room string, celsius double);
		partition with (room of Readings) begin
		  from Readings#sensor:deadband(celsius, 0.5) insert into Changes;
		end;
		insert into Readings values ('lab', 20), ('hall', 20.1), ('lab', 20.2), ('lab', 20.6);`)
	if err != nil {
		return err
	}
	rows, err := engine.Query(ctx, "select room, celsius from Changes")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var room string
		var celsius float64
		if err := rows.Scan(&room, &celsius); err != nil {
			return err
		}
		fmt.Println(room, celsius)
	}
	return rows.Err()
}
