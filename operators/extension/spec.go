package extension

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/extensions"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Spec describes one call of a stream function.
//
// An extension's Plan returns a function, which a plan cannot hold. So a Spec has what Plan was
// told about the arguments, and each operator runs Plan again with those answers.
type Spec struct {
	Name      string
	Arguments int // how many
	Answers   []Answer

	Schema  column.Schema // of the rows in and out, with computed arguments and added columns
	Visible int           // how many of those columns the rows came with
	Stream  string
}

// Answer is what one method of an extensions.Call returned.
type Answer struct {
	Question
	Number int64 // an integer, a column, a type or the bits of a float
	Text   string
	Flag   bool
	Length time.Duration
}

// Question is a method of an extensions.Call with its arguments.
type Question struct {
	Method string
	Arg    int
	Name   string
	Type   extensions.Type
}

// Plan has an extension read the arguments of a call. The caller fills in Schema, Visible and Stream.
func Plan(x extensions.Extension, call extensions.Call) Spec {
	spec := Spec{Name: x.Name, Arguments: call.Len()}
	x.Plan(questioner{arguments: spec.Arguments, fail: call.Fail, ask: func(q Question) Answer {
		answer := answerFrom(call, q)
		spec.Answers = append(spec.Answers, answer)
		return answer
	}})
	return spec
}

func answerFrom(call extensions.Call, q Question) Answer {
	a := Answer{Question: q}
	var col extensions.Column
	switch q.Method {
	case "Type":
		a.Number = int64(call.Type(q.Arg))
	case "Int":
		a.Number = call.Int(q.Arg, q.Name)
	case "Float":
		a.Number = int64(math.Float64bits(call.Float(q.Arg, q.Name)))
	case "Bool":
		a.Flag = call.Bool(q.Arg, q.Name)
	case "Text":
		a.Text = call.Text(q.Arg, q.Name)
	case "Duration":
		a.Length = call.Duration(q.Arg, q.Name)
	case "Column":
		a.Number = int64(call.Column(q.Arg, q.Type))
	case "Add":
		a.Number = int64(call.Add(q.Name, q.Type))
	case "EventTime":
		col, a.Length = call.EventTime(q.Arg)
		a.Number = int64(col)
	case "Offer":
		col, a.Flag = call.Offer(q.Name, q.Type)
		a.Number = int64(col)
	}
	return a
}

// replan returns the function that makes the call's processors.
func (s Spec) replan() (func(extensions.Stream) extensions.Processor, error) {
	x, found := Find(s.Name)
	if !found {
		return nil, fmt.Errorf("there is no stream function %q", s.Name)
	}
	var err error
	unused := slices.Clone(s.Answers)
	ask := func(q Question) Answer {
		i := slices.IndexFunc(unused, func(a Answer) bool { return a.Question == q })
		if i < 0 {
			err = fmt.Errorf("the Plan of #%s must read its arguments in the same way each time", s.Name)
			return Answer{}
		}
		answer := unused[i]
		unused = slices.Delete(unused, i, i+1)
		return answer
	}
	fail := func(_ int, message string) { err = fmt.Errorf("#%s: %s", s.Name, message) }
	newProcessor := x.Plan(questioner{arguments: s.Arguments, ask: ask, fail: fail})
	return newProcessor, err
}

// questioner is an extensions.Call that turns each method into a Question.
type questioner struct {
	arguments int
	ask       func(Question) Answer
	fail      func(arg int, message string)
}

func (q questioner) Len() int                     { return q.arguments }
func (q questioner) Fail(arg int, message string) { q.fail(arg, message) }

func (q questioner) Type(arg int) extensions.Type {
	return extensions.Type(q.ask(Question{Method: "Type", Arg: arg}).Number)
}

func (q questioner) Int(arg int, name string) int64 {
	return q.ask(Question{Method: "Int", Arg: arg, Name: name}).Number
}

func (q questioner) Float(arg int, name string) float64 {
	return column.WordFloat(q.ask(Question{Method: "Float", Arg: arg, Name: name}).Number)
}

func (q questioner) Bool(arg int, name string) bool {
	return q.ask(Question{Method: "Bool", Arg: arg, Name: name}).Flag
}

func (q questioner) Text(arg int, name string) string {
	return q.ask(Question{Method: "Text", Arg: arg, Name: name}).Text
}

func (q questioner) Duration(arg int, name string) time.Duration {
	return q.ask(Question{Method: "Duration", Arg: arg, Name: name}).Length
}

func (q questioner) Column(arg int, as extensions.Type) extensions.Column {
	return extensions.Column(q.ask(Question{Method: "Column", Arg: arg, Type: as}).Number)
}

func (q questioner) EventTime(arg int) (extensions.Column, time.Duration) {
	answer := q.ask(Question{Method: "EventTime", Arg: arg})
	return extensions.Column(answer.Number), answer.Length
}

func (q questioner) Add(name string, t extensions.Type) extensions.Column {
	return extensions.Column(q.ask(Question{Method: "Add", Name: name, Type: t}).Number)
}

func (q questioner) Offer(name string, t extensions.Type) (extensions.Column, bool) {
	answer := q.ask(Question{Method: "Offer", Name: name, Type: t})
	return extensions.Column(answer.Number), answer.Flag
}
