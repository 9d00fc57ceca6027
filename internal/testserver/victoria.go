package testserver

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// Victoria is one VictoriaMetrics, with the flags that Holdfast's manual asks for.
type Victoria struct {
	*Process
	// URL answers queries, and OpenTSDB takes /api/put.
	URL, OpenTSDB string
}

// StartVictoria starts the victoria-metrics on the PATH. Further flags override the usual ones.
func StartVictoria(t testing.TB, flags ...string) *Victoria {
	t.Helper()
	queries, puts := FreeAddr(t), FreeAddr(t)
	v := &Victoria{URL: "http://" + queries, OpenTSDB: "http://" + puts}
	v.Process = NewProcess(t, "victoria-metrics", installed(t, "victoria-metrics"), append([]string{
		"-storageDataPath=" + t.TempDir(), "-httpListenAddr=" + queries, "-opentsdbHTTPListenAddr=" + puts,
		"-dedup.minScrapeInterval=1ms", "-retentionPeriod=400d", "-memory.allowedBytes=256MB",
	}, flags...)...)
	v.Start()
	v.Await("VictoriaMetrics answers", func() error { return errors.Join(listening(puts), v.get("/health")) })
	return v
}

// Flush hastens what has been written into view. A new series can still take some seconds to show.
func (v *Victoria) Flush() {
	v.t.Helper()
	require.NoError(v.t, errors.Join(v.get("/internal/force_flush"), v.get("/internal/resetRollupResultCache")))
}

func (v *Victoria) get(path string) error {
	response, err := http.Get(v.URL + path)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
