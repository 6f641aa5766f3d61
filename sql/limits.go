package sql

// The limits of the parser. Past one, a statement is refused before more of it is kept.
const (
	// MaxSourceBytes bounds a file or a message.
	MaxSourceBytes = 1 << 30
	// MaxStatementBytes bounds the text of one statement.
	MaxStatementBytes = 128 << 20
	// MaxInsertTokens bounds the words, literals and symbols of an insert.
	MaxInsertTokens = 16_000_000
	// MaxTokens bounds those of any other statement, and of a query or expression inside an insert.
	MaxTokens = 500_000
	// MaxNesting bounds how deep parentheses, calls, subqueries and annotations lie in each other.
	MaxNesting = 250
	// MaxChain bounds the operators, joins and set operations that apply one
	// after another. With MaxNesting it bounds the height of a tree, so code may recurse over one.
	MaxChain = 10_000
	// MaxNameBytes bounds an identifier.
	MaxNameBytes = 1024
	// MaxParams is the highest $n, which is the most that the Postgres protocol can bind.
	MaxParams = 65_535
)
