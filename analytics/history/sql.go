package history

import (
	"time"

	"holdfast/analytics/database"
)

// maxText bounds a path, and each part of an audit entry.
const maxText = 16 << 10

// A tx is a transaction, with history's queries.
type tx struct{ *database.Tx }

// A Page picks part of a list that runs from the newest to the oldest.
type Page = database.Page

func name(text string) string       { return database.Name(text) }
func digest(parts ...string) string { return database.Digest(parts...) }
func micro(t time.Time) int64       { return database.Micro(t) }
func moment(at int64) time.Time     { return database.Moment(at) }

const second = int64(time.Second / time.Microsecond)

// seconds rounds a duration to the millisecond.
func seconds(length int64) float64 { return float64((length+500)/1000) / 1000 }
