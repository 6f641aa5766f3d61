package operators

// The interfaces of this file are used only when a query is altered.

// Adjuster is told that it has inherited state which was built under other arguments,
// such as a longer window. It may set timers but not emit.
type Adjuster interface{ Adjust() }

// Drainer can let out early the rows that it holds back, before it is replaced by one that cannot take them.
type Drainer interface{ Drain() }

// Replayer emits again, as current rows, those that it has handed on and has yet to take back.
// It changes nothing, and gives the same rows in the same order once another has inherited its state.
type Replayer interface{ Replay() }
