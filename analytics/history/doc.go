// Package history keeps what happened, in SQLite or PostgreSQL, and reports on it.
//
// All that it stores is a function of the set of events that it has seen, so their
// order and their repeats do not matter. A contact's events are kept as its journal,
// with the words of a chat's messages beside it, and an agent's as their steps. A write works out what a journal or a run of steps
// counted for before and counts for now, and adds the difference to the totals, in one
// transaction that holds the tenant's lock. Reports read only those totals.
//
// Times are stored as microseconds since 1970, and durations as microseconds.
package history
