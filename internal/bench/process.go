package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// anyPort has a process choose its own port, which it then logs.
const anyPort = "127.0.0.1:0"

// A process is one "holdfast serve", with one role and otherwise the default settings.
type process struct {
	role    string
	cmd     *exec.Cmd
	logFile string
	at      struct{ Msg, HTTP, ESL, Pprof string }
}

// startProcess takes a role, and after a space whatever tells a second process of that role from the first.
func (s *site) startProcess(ctx context.Context, role string, flags ...string) (*process, error) {
	p := &process{role: role, logFile: filepath.Join(s.dir, role+".log")}
	log, err := os.Create(p.logFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // The child has its own copy.
	p.cmd = exec.Command(s.Binary, append([]string{"serve", "--roles", strings.Fields(role)[0], "--kafka", strings.Join(s.Kafka, ","),
		"--esl-listen", anyPort, "--http-listen", anyPort, "--pprof-listen", anyPort}, flags...)...)
	// A site's own settings, such as its database or its collector, must not reach these processes.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOLDFAST_") || strings.HasPrefix(v, "OTEL_") })
	p.cmd.Dir, p.cmd.Stderr, p.cmd.Env = s.dir, log, append(env, "HOLDFAST_REDIS="+s.Redis, "HOLDFAST_ADMIN_TOKEN="+s.token)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	s.processes = append(s.processes, p)
	return p, await(ctx, "the "+role+" process serves", serverTimeout, p.findPorts)
}

func (p *process) findPorts() error {
	log, err := os.ReadFile(p.logFile)
	for line := range bytes.Lines(log) {
		if json.Unmarshal(line, &p.at) == nil && p.at.Msg == "serving" {
			return nil
		}
	}
	return errors.Join(err, fmt.Errorf("it has logged %q", log))
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have gone already.
	_ = p.cmd.Wait()         // This only says that it was killed.
}

func (p *process) get(ctx context.Context, address, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the %s process: %w", p.role, err)
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the %s process answers %s with %s", p.role, path, response.Status)
	}
	return body, errors.Join(err, response.Body.Close())
}

// figures returns the process's metrics, each under its name and labels as they are printed.
func (p *process) figures(ctx context.Context) (figures, error) {
	text, err := p.get(ctx, p.at.HTTP, "/metrics")
	f := figures{}
	for line := range strings.Lines(string(text)) {
		if space := strings.LastIndexByte(line, ' '); space > 0 && line[0] != '#' {
			f[line[:space]], _ = strconv.ParseFloat(strings.TrimSpace(line[space:]), 64) // Prometheus writes only numbers here.
		}
	}
	return f, err
}

// collect has the process collect its garbage. Pools let go of theirs only the second time.
func (p *process) collect(ctx context.Context) (err error) {
	for i := 0; i < 2 && err == nil; i++ {
		_, err = p.get(ctx, p.at.Pprof, "/debug/pprof/heap?gc=1")
	}
	return err
}

// profile saves where the process spends its time from now on, and then what its heap holds.
func (p *process) profile(ctx context.Context, dir string, length time.Duration) error {
	for _, kind := range [][2]string{{"cpu", fmt.Sprint("profile?seconds=", max(1, int(length.Seconds())))}, {"heap", "heap"}} {
		data, err := p.get(ctx, p.at.Pprof, "/debug/pprof/"+kind[1])
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, p.role+"."+kind[0]), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
