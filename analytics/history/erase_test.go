package history

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

// mount gives the database a folder for /recordings, and returns a function that puts a contact's file there.
func (r *rig) mount() (file func(key string) string) {
	folder := r.t.TempDir()
	r.db.Recordings = must(ParseRecordings("/recordings=" + folder))
	return func(key string) string {
		path := filepath.Join(folder, strings.Replace(key, ":", "-", 1)+".wav")
		require.NoError(r.t, os.WriteFile(path, []byte("sound"), 0o600))
		return path
	}
}

func (r *rig) erase(number string) Erasure {
	return must(r.record().Erase(r.t.Context(), r.Tenant, number, func() (time.Time, error) {
		r.Emit(routing.CustomerErased, routing.ErasureData{Customer: CustomerOf(r.Tenant, number)})
		return r.Now, nil
	}))
}

func TestAnErasedCustomerIsNowhereAndStaysSo(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		const number, digits = "+442079460123", "442079460123"
		file := r.mount()
		r.Set("agent-1", routing.Ready, "")
		past, other := r.Talk(number, "sales", 60), r.Talk("+442079460999", "sales", 60)
		r.Abandon("00"+digits, "support", 30)
		callback := r.callback(number, "sales")
		r.Offer()
		r.Ring(callback, "", routing.CustomerAway)
		live := r.Call(number, "sales") // As one whose node had yet to report it.
		r.Emit("gap", acd.GapData{Cause: "unwitnessed", Keys: []string{past}})
		r.Emit("audit", AuditEntry{Action: "play-recording", Target: past})
		r.Emit("audit", AuditEntry{Action: "call", Target: callback, Detail: map[string]any{"number": "+44 20 7946 0123", "keys": []string{other, live}, "why": "ask 2 " + digits}})
		files := []string{file(past), file(other), file(live)}
		before := r.queues(r.today())

		require.Equal(t, Erasure{Contacts: 5, RecordingsDeleted: 1, RecordingsLeft: []string{}, SimilarNumbers: []string{}}, r.erase("44 20 7946-0123"))
		require.Equal(t, before, r.queues(r.today()), "the totals stay")
		r.Wait(1)
		r.Answer(live)
		r.End(live, routing.Completed)
		r.Wait(5)
		require.NoError(t, r.record().emptyDiscards(t.Context(), r.Tenant))
		require.NoError(t, r.db.Database.Flush(t.Context()))
		require.NoFileExists(t, files[0])
		require.FileExists(t, files[1])
		require.NoFileExists(t, files[2])

		rebuilt, backwardsToo := r.open(r.newURL()), r.open(r.newURL())
		for i := range r.Events {
			require.NoError(t, rebuilt.Record(t.Context(), r.Events[i:i+1]))
			require.NoError(t, backwardsToo.Record(t.Context(), r.Events[len(r.Events)-1-i:][:1]))
		}
		for _, db := range []*DB{r.db, rebuilt, backwardsToo} {
			all := strings.Join(dump(t, db, tables...), "\n")
			require.Contains(t, all, other)
			for _, trace := range []string{digits, backwards(digits), "7946 0123", strings.TrimPrefix(past, number), strings.TrimPrefix(callback, number)} {
				require.NotContains(t, all, trace)
			}
		}
		for _, path := range must(filepath.Glob(r.db.Database.File + "*")) {
			if r.db.Database.File != "" {
				require.False(t, strings.Contains(string(must(os.ReadFile(path))), digits), "%s still has the number", path)
			}
		}
		_, err := r.db.Contact(t.Context(), everybody, past)
		require.ErrorIs(t, err, ErrNoContact)
		anonymous := must(r.db.Contact(t.Context(), everybody, slices.Max(r.find(Search{Agent: "agent-1"}))))
		require.True(t, anonymous.Erased)

		later := r.Talk(number, "sales", 60)
		r.Emit("audit", AuditEntry{Action: "play-recording", Target: later})
		require.Equal(t, []string{later}, r.find(Search{Number: number}))
		entries, _, err := r.db.Audit(t.Context(), AuditSearch{Tenant: r.Tenant, Page: Page{Limit: 10}, Action: "play-recording"})
		require.NoError(t, err)
		require.Equal(t, []string{later, erasedText}, []string{entries[0].Target, entries[1].Target})
		require.Equal(t, 1, r.erase(number).Contacts)
		require.Empty(t, r.find(Search{Number: number}))
	})
}

func TestAnErasureSaysWhatItLeaves(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		key := r.Talk("02079460123", "sales", 60)
		r.Abandon("+442079460123", "sales", 1)
		r.Emit("audit", AuditEntry{Action: "put-agent", Target: "1001"})

		failure := errors.New("the store is down")
		_, err := r.record().Erase(t.Context(), r.Tenant, "02079460123", func() (time.Time, error) { return time.Time{}, failure })
		require.Equal(t, failure, err)
		require.Len(t, r.find(Search{Number: "02079460123"}), 2)
		require.Zero(t, must(r.db.Erase(t.Context(), "other", "02079460123", func() (time.Time, error) { return r.Now, nil })).Contacts)

		require.Equal(t, Erasure{
			Contacts: 1, RecordingsLeft: []string{"/recordings/" + strings.Replace(key, ":", "-", 1) + ".wav"}, SimilarNumbers: []string{"+442079460123"},
		}, r.erase("020 7946 0123"))
		r.erase("1001")
		require.Contains(t, dump(t, r.db, "audit")[0], "1001", "an agent's id is no customer")
	})
}

func TestRetentionRemovesAllThatIsOldAndAReplayBringsNoneBack(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		file := r.mount()
		r.Set("agent-1", routing.Ready, "")
		r.Set("agent-2", routing.Paused, "training")
		var old []string
		for range expiredAtOnce + 1 {
			old = append(old, r.Talk("5550001", "sales", 1))
		}
		r.Emit("audit", AuditEntry{Target: old[0]})
		r.Emit("gap", acd.GapData{Cause: "failover"})
		r.Now = time.Date(2026, 1, 5, 23, 59, 0, 0, time.UTC)
		overnight := r.Talk("5550002", "sales", 120)
		kept := r.Talk("5550003", "sales", 60)
		files := []string{file(old[0]), file(overnight), file(kept)}
		queues, agents := r.queues(r.today()), r.agents(r.today())
		r.Tenant = "other"
		r.Now = monday
		theirs := r.Abandon("5550001", "sales", 1)
		r.Now = agents.From.Add(130 * time.Second)

		require.NoError(t, r.record().Expire(t.Context(), acd.DefaultTenant, agents.From.Add(time.Hour)))
		require.Equal(t, []string{theirs}, r.find(Search{}))
		r.Tenant = acd.DefaultTenant
		require.Equal(t, []string{kept, overnight}, r.find(Search{}))
		require.Equal(t, queues.Items, r.queues(r.today()).Items)
		require.Equal(t, agents.Items, r.agents(r.today()).Items)
		gone := r.queues(r.question("2026-01-05", ""))
		require.Zero(t, gone.Total.Offered)
		require.Equal(t, []Gap{{gone.From, gone.To, "expired"}}, gone.Gaps)
		require.Empty(t, r.agents(r.question("2026-01-05", "")).Items)

		require.NoError(t, r.db.Expire(t.Context(), r.Tenant, agents.From))
		require.NoError(t, r.db.emptyDiscards(t.Context(), r.Tenant))
		require.Empty(t, dump(t, r.db, "audit", "gaps", "discards", "long_stretches"))
		require.Less(t, len(dump(t, r.db, "tags", "agent_steps")), 20)
		require.NoFileExists(t, files[0])
		require.FileExists(t, files[1])
		require.FileExists(t, files[2])
	})
}

func TestARecordingThatCannotBeDeletedIsTriedAgain(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		path := r.mount()(r.Talk("5550001", "sales", 60))
		require.NoError(t, os.Rename(filepath.Dir(path), filepath.Dir(path)+"-unmounted"))
		require.Len(t, r.erase("5550001").RecordingsLeft, 1)
		require.NoError(t, os.Rename(filepath.Dir(path)+"-unmounted", filepath.Dir(path)))
		require.NoError(t, r.db.emptyDiscards(t.Context(), r.Tenant))
		require.NoFileExists(t, path)
	})
}

func TestARecordingIsPlayedOnlyWithinItsScope(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		file := r.mount()
		r.Set("agent-1", routing.Ready, "")
		key := r.Call("5550001", "sales")
		r.Answer(key)
		r.Join(key, "support")
		r.End(key, routing.Abandoned)
		r.Wait(5)
		missing := r.Talk("5550002", "sales", 1)
		file(key)
		playing := must(r.record().Recording(t.Context(), everybody, key, 0))
		require.Equal(t, "sound", string(must(io.ReadAll(playing))))
		require.NoError(t, playing.Close())
		for _, c := range []struct {
			Scope
			key   string
			visit int
			want  error
		}{
			{everybody, key, 2, ErrNotRecorded},
			{everybody, missing, 0, ErrNoFile},
			{Scope{Tenant: r.Tenant, Queues: []string{"support"}}, key, 1, ErrNotRecorded},
			{Scope{Tenant: r.Tenant, Queues: []string{"support"}}, missing, 0, ErrNoContact},
			{Scope{Tenant: "other"}, key, 0, ErrNoContact},
		} {
			_, err := r.db.Recording(t.Context(), c.Scope, c.key, c.visit)
			require.ErrorIs(t, err, c.want)
		}
	})
}

func TestNoPathLeadsOutOfATenantsFolder(t *testing.T) {
	base := t.TempDir()
	put := func(name string) string {
		path := filepath.Join(base, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		return path
	}
	outside, theirs := put("outside.wav"), put("mount/ab/x.wav")
	shared, single := must(ParseRecordings("/rec/{tenant}="+base+"/mount/{tenant}/")), must(ParseRecordings("/rec/="+base+"/mount"))
	for _, path := range []string{"/rec/a/day/x.wav", "a/day/x.wav", "/rec//a/./day/x.wav"} {
		own := put("mount/a/day/x.wav")
		require.NoError(t, shared.remove("a", path))
		require.NoFileExists(t, own)
	}
	require.NoError(t, os.Symlink("../ab", base+"/mount/a/link"))
	for _, path := range []string{"/rec/ab/x.wav", "ab/x.wav", "/rec/a/../ab/x.wav", "/rec/a/link/x.wav", "../outside.wav", outside, theirs, "/rec/a"} {
		require.Error(t, shared.remove("a", path), path)
	}
	require.Error(t, shared.remove("..", "/outside.wav"))
	require.ErrorIs(t, single.remove("ab", "/rec/ab/x.wav"), ErrNoFolder)
	require.ErrorIs(t, single.remove("default", "/rec/../outside.wav"), ErrNoFolder)
	require.FileExists(t, outside)
	require.FileExists(t, theirs)

	for _, text := range []string{"", "recordings", "/rec=", "/rec/{tenant}=/mnt", "/rec=/mnt/{tenant}", "/{tenant}/rec", "/rec/x{tenant}"} {
		_, err := ParseRecordings(text)
		require.Error(t, err, text)
	}
}
