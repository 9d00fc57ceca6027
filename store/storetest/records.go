package storetest

import (
	"strconv"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func records() []behaviour {
	return []behaviour{
		{name: "a new tenant is empty", check: func(f *fixture) {
			f.requireState(acd.Position{})
			require.Empty(f, f.read(0, 10))
			require.Zero(f, f.cursor("relay"))
		}},
		{name: "a commit's ID becomes its position and its records' version", check: func(f *fixture) {
			id := uuid.NewString()
			at, err := f.Commit(f.Context(), f.tenant, acd.Commit{ID: id, Writes: []acd.Record{record("a", "", "1"), record("b", "", "2")}})
			require.NoError(f, err)
			require.Equal(f, acd.Position{Seq: 1, ID: id}, at)
			f.requireState(at, record("a", id, "1"), record("b", id, "2"))
		}},
		{name: "an update leaves other records alone", check: func(f *fixture) {
			first := f.commit(record("a", "", "1"), record("b", "", "2"))
			second := f.commit(record("a", first.ID, "3"))
			f.requireState(second, record("a", second.ID, "3"), record("b", first.ID, "2"))
		}},
		{name: "an empty value deletes the record and frees its key", check: func(f *fixture) {
			first := f.commit(record("a", "", "1"))
			f.requireState(f.commit(record("a", first.ID, ""), record("never written", "", "")))
			again := f.commit(record("a", "", "2"))
			f.requireState(again, record("a", again.ID, "2"))
		}},
		{name: "one wrong version refuses the whole commit and returns the head", check: func(f *fixture) {
			first := f.commit(record("a", "", "1"), record("b", "", "1"))
			head := f.commit(record("a", first.ID, "2"))
			for _, wrong := range []acd.Record{
				record("a", first.ID, "stale"),
				record("a", first.ID, ""),
				record("a", "", "must not exist"),
				record("a", head.ID[:8], "part of the version"),
				record("missing", head.ID, "must exist"),
			} {
				at, err := f.try(acd.Commit{Writes: []acd.Record{record("new", "", "1"), record("b", first.ID, ""), wrong}})
				require.ErrorIs(f, err, acd.ErrConflict, "%+v", wrong)
				require.Equal(f, head, at)
			}
			f.requireState(head, record("a", head.ID, "2"), record("b", first.ID, "1"))
			require.Empty(f, f.read(head.Seq, 10))
		}},
		{name: "a commit may build on any entry still in the log", check: func(f *fixture) {
			for _, after := range f.fill(3) {
				_, err := f.try(acd.Commit{After: after})
				require.NoError(f, err)
			}
			_, err := f.try(acd.Commit{After: f.head()})
			require.NoError(f, err)
		}},
		{name: "a commit on a position that the log lacks has forked", backlog: 3, check: func(f *fixture) {
			at := f.fill(5)
			for _, after := range []acd.Position{at[2], {Seq: 4, ID: "other"}, {Seq: 5, ID: "other"}, {Seq: 6, ID: at[5].ID}} {
				_, err := f.try(acd.Commit{After: after, Writes: []acd.Record{record("a", "", "1")}})
				require.ErrorIs(f, err, acd.ErrForked, "%+v", after)
			}
			f.requireState(at[5])
		}},
		{name: "a fork is reported before a conflict", check: func(f *fixture) {
			_, err := f.try(acd.Commit{After: acd.Position{Seq: 1, ID: "lost"}, Writes: []acd.Record{record("a", "lost", "1")}})
			require.ErrorIs(f, err, acd.ErrForked)
		}},
		{name: "keys, values and events may hold any byte", check: func(f *fixture) {
			raw := everyByte()
			first := f.commit(record(raw, "", "1"))
			at, err := f.try(acd.Commit{Writes: []acd.Record{record(raw, first.ID, raw)}, Events: []byte(raw)})
			require.NoError(f, err)
			f.requireState(at, record(raw, at.ID, raw))
			want := acd.Entry{Position: at, Prev: first.ID, Writes: []acd.Record{record(raw, at.ID, raw)}, Events: []byte(raw)}
			require.Equal(f, []acd.Entry{want}, f.read(1, 10))
		}},
		{name: "a very large commit is checked to its end and is one entry", check: func(f *fixture) {
			writes := make([]acd.Record, f.LargeCommit)
			for i := range writes {
				writes[i] = record(strconv.Itoa(i), "", everyByte())
			}
			last := &writes[len(writes)-1]
			last.Version = "wrong"
			_, err := f.try(acd.Commit{Writes: writes})
			require.ErrorIs(f, err, acd.ErrConflict)
			last.Version = ""
			f.commit(writes...)
			stored, _, err := f.Snapshot(f.Context(), f.tenant)
			require.NoError(f, err)
			require.Equal(f, len(writes), len(stored))
			entries := f.read(0, 10)
			require.Equal(f, 1, len(entries))
			require.Equal(f, len(writes), len(entries[0].Writes))
		}},
	}
}
