package history

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"

	"holdfast/analytics/database"
)

// Totals are kept for each quarter of an hour, since every time zone's days and hours
// begin on one, and again for each block, so that a long report reads few rows.
const (
	quarter = 15 * 60 * second
	block   = 16 * quarter
)

// A sheet is one way of adding things up. These numbers, and the measures', are stored.
type sheet int64

const (
	// byQueue has a row for each queue, and one with no name for the menus.
	byQueue sheet = 1
	// byAgent has a row for each agent's work in each queue, and one with no queue for their time.
	byAgent sheet = 2
	// allAgents has one row, of everybody's time.
	allAgents sheet = 3
)

// apart joins an agent and a queue in a row's name.
const apart = "\x1f"

// A measure is something that is counted or timed, apart for each label.
type measure byte

const (
	calls          measure = 1
	offered        measure = 2
	answered       measure = 3 // by waitLabel
	abandoned      measure = 4 // by waitLabel
	otherwise      measure = 5 // by outcome
	answerWait     measure = 6
	abandonWait    measure = 7
	endedInMenu    measure = 8  // by outcome
	calledBack     measure = 9  // by outcome
	calledOut      measure = 10 // by outcome
	rings          measure = 11
	missedRings    measure = 12
	handled        measure = 13
	talkTime       measure = 14
	holdTime       measure = 15
	wrapUpTime     measure = 16
	codes          measure = 17 // by code
	readyTime      measure = 18
	pausedTime     measure = 19 // by reason
	activityTime   measure = 20 // by activity
	chats          measure = 21
	selfServed     measure = 22
	firstReplies   measure = 23
	firstReplyTime measure = 24
	replies        measure = 25
	replyTime      measure = 26
	ratings        measure = 27
	ratingPoints   measure = 28
	lastMeasure            = ratingPoints

	// ofChats is added to the measures from offered to codes, which are kept for calls and for chats apart.
	ofChats measure = 128
)

func (m measure) byMedium() bool { return m >= offered && m <= codes }

type counter struct {
	measure measure
	label   string
}

type counts map[counter]int64

// encode writes each counter that is not zero as its measure, its label's length, its label and its value.
func (c counts) encode() []byte {
	encoded := []byte{}
	for _, k := range slices.SortedFunc(maps.Keys(c), func(a, b counter) int {
		return cmp.Or(cmp.Compare(a.measure, b.measure), strings.Compare(a.label, b.label))
	}) {
		if c[k] != 0 {
			encoded = binary.AppendUvarint(append(encoded, byte(k.measure)), uint64(len(k.label)))
			encoded = binary.AppendVarint(append(encoded, k.label...), c[k])
		}
	}
	return encoded
}

func decodeCounts(encoded []byte) iter.Seq2[counter, int64] {
	return func(yield func(counter, int64) bool) {
		text := string(encoded) // Labels share it.
		for at := 0; at < len(encoded); {
			length, n := binary.Uvarint(encoded[at+1:])
			label := at + 1 + n
			if n <= 0 || length > uint64(len(encoded)-label) {
				return
			}
			end := label + int(length)
			value, n := binary.Varint(encoded[end:])
			if n <= 0 || !yield(counter{measure(encoded[at]), text[label:end]}, value) {
				return
			}
			at = end + n
		}
	}
}

// A shelf is the rows of one sheet for one span of time.
type shelf struct {
	sheet       sheet
	span, start int64
}

// A ledger gathers a write's changes to the totals.
type ledger struct {
	horizon int64
	changes map[shelf]map[string]counts
	// long has 1 for each long stretch to add, and -1 for each to remove.
	long map[stretch]int64
}

func (l *ledger) add(s sheet, row string, at int64, c counter, amount int64) {
	if at < l.horizon || amount == 0 {
		return
	}
	for _, span := range [...]int64{quarter, block} {
		where := shelf{s, span, at - at%span}
		rows := l.changes[where]
		if rows == nil {
			rows = map[string]counts{}
			l.changes[where] = rows
		}
		if rows[row] == nil {
			rows[row] = counts{}
		}
		rows[row][c] += amount
	}
}

// post adds the changes to the stored totals.
func (l *ledger) post(t *tx, tenant string) error {
	var written [][]any
	for where, rows := range l.changes {
		maps.DeleteFunc(rows, func(_ string, c counts) bool {
			maps.DeleteFunc(c, func(_ counter, amount int64) bool { return amount == 0 })
			return len(c) == 0
		})
		var row string
		var stored []byte
		err := t.EachIn([]any{&row, &stored}, func() {
			for c, amount := range decodeCounts(stored) {
				rows[row][c] += amount
			}
		}, "SELECT name, counts FROM totals WHERE tenant = ? AND sheet = ? AND span = ? AND start = ? AND name IN",
			slices.Collect(maps.Keys(rows)), tenant, int64(where.sheet), where.span, where.start)
		if err != nil {
			return err
		}
		for _, row := range slices.Sorted(maps.Keys(rows)) {
			written = append(written, []any{tenant, int64(where.sheet), where.span, where.start, row, rows[row].encode()})
		}
	}
	return t.Insert("totals (tenant, sheet, span, start, name, counts)", written, database.Replacing("tenant, sheet, span, start, name", "counts"))
}

// scan reads the rows of a sheet that make up each of a run of intervals, given by their edges.
func (t *tx) scan(tenant string, s sheet, edges []int64, use func(interval int, row string, stored []byte)) error {
	type run struct{ span, from, to int64 }
	var runs []run
	cover := func(span, from, to int64) {
		if last := len(runs) - 1; last >= 0 && runs[last].span == span && runs[last].to == from {
			runs[last].to = to
		} else if from < to {
			runs = append(runs, run{span, from, to})
		}
	}
	for i, to := range edges[1:] {
		from := edges[i]
		if first, last := (from+block-1)/block*block, to-to%block; first < last {
			cover(quarter, from, first)
			cover(block, first, last)
			from = last
		}
		cover(quarter, from, to)
	}
	var start int64
	var row string
	var stored []byte
	for _, r := range runs {
		err := t.Each([]any{&start, &row, &stored}, func() { use(intervalOf(edges, start), row, stored) },
			"SELECT start, name, counts FROM totals WHERE tenant = ? AND sheet = ? AND span = ? AND start >= ? AND start < ?", tenant, int64(s), r.span, r.from, r.to)
		if err != nil {
			return err
		}
	}
	return nil
}

// intervalOf returns the interval that holds a time, or -1 for one before them all.
func intervalOf(edges []int64, at int64) int {
	i, _ := slices.BinarySearch(edges, at+1)
	return i - 1
}
