package column

// Save writes every key by value, each followed by what state writes for it.
func (k *Keys) Save(e *Encoder, state func(slot int32)) {
	e.Count(k.Len())
	for slot := range k.All() {
		k.SaveKey(e, slot)
		state(slot)
	}
}

// Load reads what Save wrote, and calls state with each key's new slot.
func (k *Keys) Load(d *Decoder, state func(slot int32)) {
	for range d.Count() {
		slot := k.LoadKey(d)
		if d.Err() != nil {
			return
		}
		state(slot)
	}
}

// SaveKey writes one key by value.
func (k *Keys) SaveKey(e *Encoder, slot int32) {
	if !k.shared {
		e.Part(k.Part(slot))
	}
	switch key := k.keys[slot]; {
	case len(k.types) != 1:
		e.buf = append(e.buf, k.textOf(slot)...) // which holds the values as they are stored
	case key.part < 0:
		e.Bool(true)
	case k.types[0].InTexts():
		e.Bool(false)
		e.Text(k.textOf(slot))
	default:
		e.Bool(false)
		e.Word(int64(key.word))
	}
}

// LoadKey reads what SaveKey wrote and returns the key's slot, adding it if it is new.
func (k *Keys) LoadKey(d *Decoder) int32 {
	var part int32
	if !k.shared {
		part = d.Part()
	}
	if len(k.types) == 1 {
		key, text := singleKey(part, d.Value(k.types[0]))
		return k.resolve(key, text, true)
	}
	k.packed.Reset()
	for _, t := range k.types {
		k.packed.Value(d.Value(t))
	}
	key, text := k.packedKey(part)
	return k.resolve(key, text, true)
}
