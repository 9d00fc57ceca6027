//go:build real

package deploy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// composeNet puts every fixed address of the compose file on loopback.
const composeNet = "127.0.77"

var composeVariables = []string{
	"REDIS_PASSWORD=redis-secret", "ESL_PASSWORD=esl-secret", "POSTGRES_PASSWORD=postgres-secret", "HOLDFAST_ADMIN_TOKEN=" + testcluster.Token,
	"FREESWITCH_IMAGE=freeswitch", "OPENSIPS_IMAGE=opensips",
}

// A service is as Compose resolves it.
type service struct {
	Entrypoint, Command []string
	Environment         map[string]string
	WorkingDir          string `json:"working_dir"`
	Volumes             []struct{ Type, Source, Target string }
	Ports               []struct {
		HostIP string `json:"host_ip"`
	}
}

func composeConfig(t *testing.T, variables []string) (map[string]service, error) {
	cmd := exec.Command(tool(t, "docker-compose"), "--env-file", os.DevNull, "-f", "../docker-compose.yml", "config", "--format", "json")
	cmd.Env = append([]string{"HOME=" + t.TempDir(), "NET=" + composeNet}, variables...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		return nil, fmt.Errorf("docker-compose says: %s", &complaints)
	}
	var project struct{ Services map[string]service }
	err = json.Unmarshal([]byte(strings.ReplaceAll(string(output), "$$", "$")), &project)
	return project.Services, err
}

func TestComposeNeedsItsSecretsAndPublishesOnLoopback(t *testing.T) {
	services, err := composeConfig(t, composeVariables)
	require.NoError(t, err)
	for name, s := range services {
		for _, port := range s.Ports {
			require.Equal(t, "127.0.0.1", port.HostIP, name)
		}
	}
	for i, variable := range composeVariables {
		_, err := composeConfig(t, slices.Delete(slices.Clone(composeVariables), i, i+1))
		name, _, _ := strings.Cut(variable, "=")
		require.ErrorContains(t, err, name)
	}
}

// A standIn runs a service's command line as a plain process, with its volumes as folders.
type standIn struct {
	*testserver.Process
	// local rewrites the paths in the container.
	local func(string) string
}

func newStandIn(t *testing.T, name string, s service, volumes string) standIn {
	root := t.TempDir()
	var tops []string
	for _, v := range s.Volumes {
		source := v.Source
		if v.Type == "volume" {
			source = filepath.Join(volumes, cmp.Or(v.Source, name))
			require.NoError(t, os.MkdirAll(source, 0o700))
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(root+v.Target), 0o700))
		require.NoError(t, os.Symlink(source, root+v.Target))
		top := "/" + strings.Split(v.Target, "/")[1]
		tops = append(tops, " "+top, " "+root+top)
	}
	local := func(text string) string { return strings.NewReplacer(tops...).Replace(" " + text)[1:] }
	if s.Entrypoint == nil {
		s.Entrypoint = []string{testcluster.Binary(t)}
	}
	line := slices.Concat(s.Entrypoint, s.Command)
	p := testserver.NewProcess(t, name, tool(t, line[0]))
	for _, arg := range line[1:] {
		p.Args = append(p.Args, local(arg))
	}
	p.Dir = cmp.Or(local(s.WorkingDir), p.Dir)
	p.Env = []string{"PATH=" + filepath.Dir(testcluster.Binary(t)) + ":" + os.Getenv("PATH")}
	for _, key := range slices.Sorted(maps.Keys(s.Environment)) {
		p.Env = append(p.Env, key+"="+local(s.Environment[key]))
	}
	// On loopback every TCP connection comes from 127.0.0.1.
	p.Env = append(p.Env, "HOLDFAST_ESL_ALLOW=127.0.0.1", "FS_ESL_ALLOW=127.0.0.1/32")
	return standIn{p, local}
}

// becomeKafka does what Kafka's image does: it turns variables into settings, and formats the storage.
func (s *standIn) becomeKafka(t *testing.T, environment map[string]string) {
	libs, err := filepath.Abs(cmp.Or(os.Getenv("KAFKA_LIBS"), "../.cache/kafka"))
	require.NoError(t, err)
	if _, err := os.Stat(libs); err != nil {
		t.Skipf("Kafka's jars are not in %s", libs)
	}
	var settings strings.Builder
	for key, value := range environment {
		fmt.Fprintf(&settings, "%s=%s\n", strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(key, "KAFKA_"), "_", ".")), s.local(value))
	}
	file := filepath.Join(s.Dir, "server.properties")
	require.NoError(t, os.WriteFile(file, []byte(settings.String()), 0o600))
	jvm := []string{"-Xmx384m", "-XX:TieredStopAtLevel=1", "-cp", libs + "/*"}
	succeed(t, "java", append(jvm, "kafka.tools.StorageTool", "format", "--cluster-id", "aG9sZGZhc3QtdGVzdC0wMQ", "--config", file)...)
	s.Process = testserver.NewProcess(t, "kafka", tool(t, "java"), append(jvm, "kafka.Kafka", file)...)
}
