package format1

// readTable reads the rows of a table, in their order.
func readTable(r *reader) {
	rows, order := r.table("rows"), r.table("order")
	r.repeat(func() {
		row := r.row(rows)
		item := order.addItem(0)
		order.set(item, "value", int64(row))
	})
}
