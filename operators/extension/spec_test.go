package extension

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/extensions"
)

// freshColumns is a call with one argument, which is computed into a new column each time.
type freshColumns struct {
	extensions.Call
	columns extensions.Column
}

func (c *freshColumns) Len() int { return 1 }

func (c *freshColumns) Column(int, extensions.Type) extensions.Column {
	c.columns++
	return c.columns
}

func TestPlanningAgainGetsTheSameAnswers(t *testing.T) {
	var given []extensions.Column
	asks := 2
	x := extensions.Extension{Name: "test:columns", Plan: func(call extensions.Call) func(extensions.Stream) extensions.Processor {
		given = nil
		for range asks {
			given = append(given, call.Column(0, extensions.Long))
		}
		return nil
	}}
	builtIn := registry
	t.Cleanup(func() { registry = builtIn })
	err := Register(x)
	if err != nil {
		t.Fatal(err)
	}

	spec := Plan(x, &freshColumns{})
	if other := Plan(x, &freshColumns{}); !reflect.DeepEqual(spec, other) {
		t.Errorf("the same call gave %+v and %+v", spec, other)
	}
	given = nil
	_, err = spec.replan()
	if err != nil || !slices.Equal(given, []extensions.Column{1, 2}) {
		t.Errorf("it was given the columns %v, with the error %v", given, err)
	}

	asks = 3
	_, err = spec.replan()
	if err == nil || !strings.Contains(err.Error(), "the same way each time") {
		t.Errorf("a new question gave the error %v", err)
	}
}
