package table

// Verify returns the error of a row that breaks a constraint, as one may that came before the table was altered.
func (t *Table) Verify() error {
	handles := t.Scan(nil)
	for _, rows := range t.Snapshot() {
		for row := range rows.Len() {
			own := handles[row]
			if broken := t.checkRow(rows, row, func(handle int32) bool { return handle == own }); broken != nil {
				return broken.err
			}
		}
		handles = handles[rows.Len():]
	}
	return nil
}
