package state

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
)

var orderSchema = column.Schema{{Name: "customer", Type: column.String}, {Name: "amount", Type: column.Long}}

// ledger is a made-up operator with most kinds of container. It keeps each customer's orders and totals.
type ledger struct {
	set       *Set
	customers *Keys
	orders    *Rows
	held      Lists
	totals    Values[total]
	amounts   Rings[int64]
}

type total struct {
	sum     int64        `state:"sum"`
	latest  int32        `state:"latest"`
	name    column.Value `state:"name"`
	scratch int          `state:"-"`
}

// newLedger declares the containers in an order that random decides.
func newLedger(random *rand.Rand) *ledger {
	l := &ledger{set: NewSet(OnlySlotZero)}
	l.customers = NewKeys(l.set.ByPartition(), "customers", []column.Type{column.String})
	l.orders = NewRows(l.set.Single(), "orders", orderSchema)
	byCustomer := l.customers.Scope()
	declarations := []func(){
		func() { l.held.Declare(byCustomer, "held", l.orders.Scope()) },
		func() { l.amounts.Declare(byCustomer, "amounts") },
		func() {
			l.totals.Declare(byCustomer, "totals", RefersTo("latest", l.orders.Scope()), OfType("name", column.String))
		},
	}
	for _, i := range random.Perm(len(declarations)) {
		declarations[i]()
	}
	return l
}

func orderBatch(customer string, amount int64) *column.Batch {
	b := column.NewBatch(orderSchema)
	b.AppendRow(column.StringValue(customer), column.LongValue(amount))
	return b
}

func (l *ledger) order(customer string, amount int64) {
	b := orderBatch(customer, amount)
	slot := l.customers.Slot(b, []int{0}, 0)
	handle := l.orders.Add(b, 0)
	l.held.PushBack(slot, handle)
	l.amounts.At(slot).PushBack(amount)
	t := l.totals.At(slot)
	t.sum += amount
	t.latest = handle
	t.name = column.StringValue(customer)
	t.scratch++
}

func (l *ledger) forget(customer string) {
	if slot := l.customers.FindRow(orderBatch(customer, 0), []int{0}, 0); slot != column.NoSlot {
		l.customers.Remove(slot)
		l.orders.Recycle()
	}
}

// account is what the naive model holds for a customer.
type account struct {
	customer string
	amounts  []int64
}

func (l *ledger) check(t *testing.T, model []account) {
	t.Helper()
	slots, rows := slices.Collect(l.customers.In(0)), 0
	if len(slots) != len(model) {
		t.Fatalf("%d customers, want %d", len(slots), len(model))
	}
	for i, want := range model {
		var listed, queued []int64
		var sum int64
		for n, handle := range l.held.AppendTo(nil, slots[i]) {
			listed = append(listed, l.orders.Word(handle, 1))
			queued = append(queued, *l.amounts.At(slots[i]).At(n))
			sum += listed[n]
		}
		rows += len(listed)
		got := l.totals[slots[i]]
		if !slices.Equal(listed, want.amounts) || !slices.Equal(queued, want.amounts) || got.sum != sum ||
			got.name.Text != want.customer || got.latest != l.held.Last(slots[i]) {
			t.Fatalf("%v and %v with %+v, want %v", listed, queued, got, want)
		}
	}
	if l.orders.Len() != rows {
		t.Fatalf("%d rows are held, and %d listed", l.orders.Len(), rows)
	}
}

func encode(pieces []*Piece) []byte {
	var out column.Encoder
	for _, piece := range pieces {
		piece.Encode(&out)
	}
	return out.Bytes()
}

func decode(data []byte) ([]*Piece, error) {
	var pieces []*Piece
	in := column.NewDecoder(data)
	for in.More() {
		pieces = append(pieces, DecodePiece(in))
	}
	return pieces, in.Err()
}

func TestStateSurvivesAndDoesNotShowItsSlots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kept, reloaded := newLedger(random), newLedger(random)
	var model []account
	for range 500 {
		customer := fmt.Sprint("customer ", random.IntN(12))
		at := slices.IndexFunc(model, func(a account) bool { return a.customer == customer })
		if at >= 0 && random.IntN(4) == 0 {
			kept.forget(customer)
			reloaded.forget(customer)
			model = slices.Delete(model, at, at+1)
		} else {
			amount := random.Int64N(1000)
			kept.order(customer, amount)
			reloaded.order(customer, amount)
			if at < 0 {
				at, model = len(model), append(model, account{customer: customer})
			}
			model[at].amounts = append(model[at].amounts, amount)
		}

		saved := encode(reloaded.set.Save())
		if !slices.Equal(saved, encode(kept.set.Save())) {
			t.Fatal("equal states are saved differently")
		}
		pieces, err := decode(saved)
		reloaded = newLedger(random)
		err = errors.Join(err, reloaded.set.Err(), reloaded.set.Load(pieces))
		if err != nil {
			t.Fatal(err)
		}
		kept.check(t, model)
		reloaded.check(t, model)
	}
}

func savedLedger() []*Piece {
	l := newLedger(rand.New(rand.NewPCG(1, 2)))
	l.order("ann", 5)
	l.order("bob", 7)
	l.order("ann", 9)
	return l.set.Save()
}

func TestMisfitIsRefusedByName(t *testing.T) {
	for name, spoil := range map[string]func(*Piece){
		"id":      func(p *Piece) { p.ID += " of old" },
		"kind":    func(p *Piece) { p.Kind = KindCells },
		"version": func(p *Piece) { p.Version++ },
		"type":    func(p *Piece) { p.Columns[0].Type = column.Double },
		"column":  func(p *Piece) { p.Columns[0].Name = "mean" },
		"target":  func(p *Piece) { p.Columns[1].Refers = "customers" },
	} {
		pieces := savedLedger()
		spoil(pieces[slices.IndexFunc(pieces, func(p *Piece) bool { return p.ID == "customers/totals" })])
		err := newLedger(rand.New(rand.NewPCG(1, 2))).set.Load(pieces)
		if !errors.Is(err, ErrMisfit) || !strings.Contains(err.Error(), "customers/totals") {
			t.Errorf("with another %s: %v", name, err)
		}
	}
}

func TestFieldWithoutTagIsAnError(t *testing.T) {
	set := NewSet(OnlySlotZero)
	new(Values[struct{ Forgotten int64 }]).Declare(set.Single(), "values")
	if set.Err() == nil || !strings.Contains(set.Err().Error(), "Forgotten") {
		t.Error(set.Err())
	}
}

func TestStringsAreMeasured(t *testing.T) {
	l := newLedger(rand.New(rand.NewPCG(1, 2)))
	for n := range 100 {
		l.order(fmt.Sprint(n, strings.Repeat("x", 10_000)), 1)
	}
	if got := l.set.Bytes(); got < 2_000_000 || got > 3_100_000 {
		t.Errorf("100 strings of 10 kB, each held as a key, in a row and in a value, take %d bytes", got)
	}
}

// FuzzLoad checks that any bytes are either refused or give a state that can be saved and loaded again.
func FuzzLoad(f *testing.F) {
	f.Add(encode(savedLedger()))
	f.Fuzz(func(t *testing.T, data []byte) {
		random := rand.New(rand.NewPCG(1, 2))
		first, second := newLedger(random), newLedger(random)
		pieces, err := decode(data)
		if err != nil || first.set.Load(pieces) != nil {
			return
		}
		saved := first.set.Save()
		err = second.set.Load(saved)
		if err != nil || !reflect.DeepEqual(encode(saved), encode(second.set.Save())) {
			t.Errorf("the state changed on its second way round: %v", err)
		}
	})
}
