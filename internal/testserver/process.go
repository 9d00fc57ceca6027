// Package testserver runs real servers for tests: on loopback, in temporary
// folders, and never past the end of the test. A test whose server is not
// installed is skipped.
//
// Methods fail the test that started the server, so call them from its goroutine.
package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// patience is how long anything may take to start or stop on a busy machine.
	patience = 90 * time.Second
	// shownLines is how much of a log a failed test shows.
	shownLines = 40
)

// A Process is a program that a test starts, disturbs and starts again.
type Process struct {
	// Args, Env and Dir apply from the next Start. Env adds to the test's own environment.
	Args, Env []string
	Dir       string
	// LogFile gets the output of every run.
	LogFile string

	t          testing.TB
	name, path string
	credential *syscall.Credential
	cmd        *exec.Cmd
	exited     chan struct{}
}

// NewProcess prepares a program to run in a folder of its own, and does not
// start it. When the test ends it is killed, and on failure its log is shown.
func NewProcess(t testing.TB, name, program string, args ...string) *Process {
	dir := t.TempDir()
	p := &Process{Args: args, Dir: dir, LogFile: filepath.Join(dir, "output.log"), t: t, name: name, path: program}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			lines := strings.Split(p.Log(), "\n")
			t.Logf("the end of %s's log:\n%s", name, strings.Join(lines[max(0, len(lines)-shownLines):], "\n"))
		}
	})
	return p
}

// Start runs the program, which must not be running.
func (p *Process) Start() {
	p.t.Helper()
	require.False(p.t, p.Running(), "%s is already running", p.name)
	output, err := os.OpenFile(p.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(p.t, err)
	defer func() { _ = output.Close() }() // the child has its own copy

	cmd := exec.Command(p.path, p.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.Dir, output, output, dieWithParent()
	cmd.Env, cmd.SysProcAttr.Credential = append(cmd.Environ(), p.Env...), p.credential
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux kills the child when the thread that started it ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // Wait reports the exit code
	}()
	require.NoError(p.t, <-started, "start %s", p.name)
	p.cmd, p.exited = cmd, exited
}

// Running reports whether the program has started and not ended. A frozen one is running.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Kill ends the program without warning, and returns when it is gone.
func (p *Process) Kill() {
	if p.Running() {
		p.signal(syscall.SIGKILL)
		p.Wait()
	}
}

// Freeze stops the program, and leaves its sockets open.
func (p *Process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw lets a frozen program go on.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

// Terminate asks the program to end, and does not wait.
func (p *Process) Terminate() { p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal os.Signal) {
	require.NotNil(p.t, p.cmd, "%s was never started", p.name)
	if err := p.cmd.Process.Signal(signal); err != nil {
		require.ErrorIs(p.t, err, os.ErrProcessDone)
	}
}

// Wait returns the program's exit code, or -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	require.NotNil(p.t, p.cmd, "%s was never started", p.name)
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s has not ended after %s", p.name, patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Log returns the output so far.
func (p *Process) Log() string {
	output, _ := os.ReadFile(p.LogFile) // there is none before the first Start
	return string(output)
}

// Await polls until check passes. It fails the test at once if the program ends.
func (p *Process) Await(what string, check func() error) {
	p.t.Helper()
	Until(p.t, what, func() error {
		require.True(p.t, p.Running(), "%s ended before %s", p.name, what)
		return check()
	})
}

// Until polls until check passes, or fails the test with its last error.
func Until(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s until %s: %v", patience, what, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// installed returns the program's path, or skips the test.
func installed(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

func writeFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
