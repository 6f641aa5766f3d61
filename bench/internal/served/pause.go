//go:build unix

package served

import (
	"context"
	"errors"
	"time"
)

// LongestInsertDuring inserts single rows while another connection runs a statement, and returns how long the slowest took.
func (s *Server) LongestInsertDuring(statement string) (longest time.Duration, err error) {
	conn, err := s.Connect()
	if err != nil {
		return 0, err
	}
	defer conn.Close(context.Background())
	if err := s.Exec(OneRow); err != nil { // so that a checkpoint has something to write
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- conn.Exec(context.Background(), statement).Close() }()
	for err == nil && len(done) == 0 {
		began := time.Now()
		err = s.Exec(OneRow)
		longest = max(longest, time.Since(began))
	}
	statementErr := <-done
	return longest, errors.Join(err, statementErr)
}
