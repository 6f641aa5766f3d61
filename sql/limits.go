package sql

// The limits of the parser. Past one, a statement is refused before more of it is kept.
const (
	// maxSourceBytes bounds a file or a message.
	maxSourceBytes = 1 << 30
	// maxStatementBytes bounds the text of one statement.
	maxStatementBytes = 128 << 20
	// maxInsertTokens bounds the words, literals and symbols of an insert.
	maxInsertTokens = 16_000_000
	// maxTokens bounds those of any other statement, and of a query or expression inside an insert.
	maxTokens = 500_000
	// maxNesting bounds how deep parentheses, calls, subqueries and annotations lie in each other.
	maxNesting = 250
	// maxChain bounds the operators, joins and set operations that apply one
	// after another. With maxNesting it bounds the height of a tree, so code may recurse over one.
	maxChain = 10_000
	// maxNameBytes bounds an identifier.
	maxNameBytes = 1024
	// MaxParams is the highest $n, which is the most that the Postgres protocol can bind.
	MaxParams = 65_535
)
