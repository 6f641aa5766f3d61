package operators

import "github.com/freshet-sql/freshet/internal/data/column"

// Purger applies @purge to the keys of an operator. With a zero Period it does nothing.
type Purger struct {
	Idle
	Ctx    Context
	Keys   *column.Keys
	Forget func(slot int32)
}

// Seen notes that a key has got a row.
func (p *Purger) Seen(slot int32) {
	if p.Period > 0 {
		now := p.Ctx.Now()
		p.Touch(slot, now)
		p.Ctx.Wake(p.Keys.Part(slot), now+p.Period)
	}
}

// Sweep forgets the keys that are idle by now. It comes before anything that could show them.
func (p *Purger) Sweep() {
	if p.Period == 0 {
		return
	}
	for now := p.Ctx.Now(); ; {
		slot := p.Pop(now)
		if slot == column.NoSlot {
			return
		}
		p.Forget(slot)
	}
}

// Timer sweeps, so that memory comes back without more input, and asks to be woken again.
func (p *Purger) Timer(part int32) {
	if p.Period == 0 {
		return
	}
	p.Sweep()
	ShrinkIfSparse(p.Ctx, p.Keys)
	due, watching := p.Due()
	if part != 0 { // Waking every partition for each key would be quadratic.
		due = p.Ctx.Now() + p.Period
	}
	if watching {
		p.Ctx.Wake(part, due)
	}
}

// Adjust follows an alter, which may have set or changed the Period.
func (p *Purger) Adjust() {
	if p.Period == 0 {
		return
	}
	p.WatchAll(p.Keys, p.Ctx.Now())
	if due, watching := p.Due(); watching {
		p.Ctx.Wake(p.Keys.Part(p.Oldest()), max(due, p.Ctx.Now()))
	}
}
