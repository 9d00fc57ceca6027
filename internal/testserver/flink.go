package testserver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FlinkOptions say where the job finds Kafka, and how it runs.
type FlinkOptions struct {
	Kafka string
	// Fast gives the JVM its full compiler, for measurements. It then takes longer to start.
	Fast bool
}

// Flink is Apache Flink in one process, running the job in deploy/flink.
type Flink struct {
	*Process
	// URL is its REST API.
	URL string

	checkpoints, settings string
}

// StartFlink runs the job from the jars in $FLINK_LIBS, or else in the repository's .cache/flink.
// It does not wait, since the job takes long to plan.
func StartFlink(t testing.TB, o FlinkOptions) *Flink {
	t.Helper()
	installed(t, "javac") // Without it, java cannot run a source file.
	root, dir := repository(t), t.TempDir()
	site, err := os.ReadFile(filepath.Join(root, "deploy", "flink", "site.sql"))
	require.NoError(t, err)
	port := FreePort(t)
	f := &Flink{URL: "http://" + loopback(port), checkpoints: t.TempDir()}
	f.settings = strings.Replace(string(site), "kafka:9092", o.Kafka, 1) + fmt.Sprintf(flinkSettings, f.checkpoints, port)
	jvm := []string{"-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}
	if o.Fast {
		jvm = []string{"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"}
	}
	f.Process = NewProcess(t, "flink", installed(t, "java"), slices.Concat(jvm, []string{
		"-XX:-UsePerfData", "-Djava.io.tmpdir=" + dir, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-Dorg.slf4j.simpleLogger.log.org.apache.flink.runtime.checkpoint.CheckpointCoordinator=info",
		"-cp", filepath.Join(jars(t, "FLINK_LIBS", "flink", "flink-runtime-*.jar"), "*"),
		filepath.Join(root, "internal", "testserver", "flink", "RunSQL.java"),
		"site.sql", filepath.Join(root, "deploy", "flink", "series.sql"),
	})...)
	f.Start()
	return f
}

// Start runs the job from its latest checkpoint, if it has one, as a cluster's job manager would.
func (f *Flink) Start() {
	f.t.Helper()
	settings := f.settings
	if latest, _ := f.checkpoint(); latest != "" {
		settings += fmt.Sprintf("SET 'execution.state-recovery.path' = 'file://%s';\n", latest)
	}
	writeFile(f.t, f.Dir, "site.sql", settings)
	f.Process.Start()
}

// AwaitCheckpoint returns once a checkpoint that began after the call is complete.
func (f *Flink) AwaitCheckpoint() {
	f.t.Helper()
	_, before := f.checkpoint()
	f.Await("Flink completes a checkpoint", func() error {
		if _, n := f.checkpoint(); n < before+2 {
			return errors.New("there is no new one")
		}
		return nil
	})
}

func (f *Flink) checkpoint() (latest string, number int) {
	found, _ := filepath.Glob(filepath.Join(f.checkpoints, "*", "chk-*", "_metadata"))
	for _, file := range found {
		var n int
		if _, err := fmt.Sscanf(filepath.Base(filepath.Dir(file)), "chk-%d", &n); err == nil && n > number {
			latest, number = filepath.Dir(file), n
		}
	}
	return latest, number
}

// jars returns the folder that a variable names, or else the one in .cache, and skips the test if it lacks a jar.
func jars(t testing.TB, variable, server, jar string) string {
	t.Helper()
	dir, err := filepath.Abs(cmp.Or(os.Getenv(variable), filepath.Join(repository(t), ".cache", server)))
	require.NoError(t, err)
	if found, _ := filepath.Glob(filepath.Join(dir, jar)); len(found) == 0 {
		t.Skipf("%s's jars are not in %s: run make servers, or set %s", server, dir, variable)
	}
	return dir
}

// These follow site.sql, and so override it. The timeouts let a starved machine be slow.
const flinkSettings = `
SET 'execution.checkpointing.dir' = 'file://%s';
SET 'execution.checkpointing.interval' = '3 s';
SET 'execution.checkpointing.min-pause' = '2 s';
SET 'rest.bind-port' = '%d';
SET 'rest.address' = '127.0.0.1';
SET 'rest.bind-address' = '127.0.0.1';
SET 'jobmanager.bind-host' = '127.0.0.1';
SET 'taskmanager.bind-host' = '127.0.0.1';
SET 'taskmanager.host' = '127.0.0.1';
SET 'taskmanager.memory.managed.size' = '512 mb';
SET 'heartbeat.timeout' = '5 min';
SET 'pekko.ask.timeout' = '5 min';
`
