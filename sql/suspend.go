package sql

// Suspend is alter query name suspend, or with Resumes alter query name resume.
// The name may be that of a partition.
type Suspend struct {
	span
	Name    Name
	Resumes bool
}

func (p *parser) atSuspend() bool {
	return p.at("alter") && p.spellsAny(p.peek(1), "query", "partition") && p.spellsAny(p.peek(3), "suspend", "resume")
}

func (p *parser) suspend() *Suspend {
	p.needsLevel(Level2, "alter query")
	p.expect("alter")
	p.choose("query", "partition")
	s := &Suspend{Name: p.name()}
	s.Resumes = p.choose("suspend", "resume") == "resume"
	return s
}

func (p *printer) suspend(s *Suspend) {
	p.nameAfter("alter query ", s.Name)
	p.textIf(s.Resumes, " resume")
	p.textIf(!s.Resumes, " suspend")
}
