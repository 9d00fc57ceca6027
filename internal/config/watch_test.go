package config

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A watched file records the tenants, or the errors, that its watcher reports. Time is synctest's.
type watched struct {
	t       *testing.T
	path    string
	reports chan string
}

func newWatched(t *testing.T) *watched {
	return &watched{t, filepath.Join(t.TempDir(), "f.yaml"), make(chan string, 10)}
}

func (w *watched) changed(file File, err error) {
	if err != nil {
		file.Tenant = "error"
	}
	w.reports <- file.Tenant
}

func (w *watched) save(text string) { require.NoError(w.t, os.WriteFile(w.path, []byte(text), 0o600)) }

// after lets the watcher read a number of times, and returns what it reported.
func (w *watched) after(reads int) (reports []string) {
	time.Sleep(time.Duration(reads) * time.Second)
	for synctest.Wait(); len(w.reports) > 0; {
		reports = append(reports, <-w.reports)
	}
	return reports
}

func TestWatchReportsEachSettledChangeOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatched(t)
		w.save(oneQueue + "tenant: first")
		go Watch(t.Context(), w.path, []byte(oneQueue+"tenant: first"), time.Second, w.changed)
		require.Empty(t, w.after(5))

		w.save(oneQueue + "tenant: sec")
		require.Empty(t, w.after(1), "a half-saved file is not reported")
		w.save(oneQueue + "tenant: second")
		require.Empty(t, w.after(1))
		require.Equal(t, []string{"second"}, w.after(5))

		w.save("queues: [")
		require.Equal(t, []string{"error"}, w.after(5))
		require.NoError(t, os.Remove(w.path))
		require.Equal(t, []string{"error"}, w.after(5))
		w.save(oneQueue + "tenant: second")
		require.Equal(t, []string{"second"}, w.after(5))
	})
}

func TestWatchSeesAnEditMadeBeforeItBegan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatched(t)
		w.save(oneQueue + "tenant: edited")
		go Watch(t.Context(), w.path, []byte(oneQueue), time.Second, w.changed)
		require.Equal(t, []string{"edited"}, w.after(5))
	})
}
