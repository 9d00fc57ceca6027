//go:build real && load

package loadtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// A sipp is one SIPp process, running one scenario of deploy/sipp.
type sipp struct {
	*testserver.Process
	t *testing.T
}

// startSIPp gives each call the next of the lines as its fields.
func startSIPp(t *testing.T, scenario, address string, lines []string, args ...string) sipp {
	ip, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	s := sipp{testserver.NewProcess(t, "SIPp "+scenario, program(t, "sipp"), append([]string{
		"-sf", deploy("sipp/" + scenario), "-inf", "fields.csv", "-nostdin",
		"-i", ip, "-p", port, "-bind_local",
		"-mi", ip, "-mp", strconv.Itoa(testserver.FreePort(t)),
		"-ci", ip, "-cp", strconv.Itoa(testserver.FreePort(t)),
		"-trace_logs", "-log_file", "legs.log", "-trace_err", "-error_file", "errors.log",
		"-timer_resol", "1", "-buff_size", "4194304", "-timeout", "1500s", "-timeout_error",
	}, args...)...), t}
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "fields.csv"), []byte("SEQUENTIAL\n"+strings.Join(lines, "\n")+"\n"), 0o600))
	t.Cleanup(func() {
		text, _ := os.ReadFile(filepath.Join(s.Dir, "errors.log")) // There is none without errors.
		if aborted := strings.Count(string(text), "Aborting call"); aborted > 0 {
			t.Errorf("%s could not finish %d calls", scenario, aborted)
		}
		if t.Failed() {
			t.Logf("the first errors of %s:\n%.4000s", scenario, text)
		}
	})
	s.Start()
	return s
}

func freeAddr(t *testing.T, ip string) string {
	return net.JoinHostPort(ip, strconv.Itoa(testserver.FreePort(t)))
}

// startCallers begins so many calls a second, from the trunk's address.
func startCallers(t *testing.T, target string, rate int, callers []Caller) sipp {
	var lines []string
	for _, c := range callers {
		lines = append(lines, fmt.Sprintf("%s;%s;%d;%d", c.Number, c.Dialled, c.Delay.Milliseconds(), c.Patience.Milliseconds()))
	}
	count := strconv.Itoa(len(callers))
	return startSIPp(t, "caller.xml", freeAddr(t, trunkIP), lines, "-r", strconv.Itoa(rate), "-m", count, "-l", count, target)
}

// startPhones answers each ring for the next of the talks, or lets it ring if that is zero.
func startPhones(t *testing.T, address string, talks []time.Duration) sipp {
	var lines []string
	for _, talk := range talks {
		lines = append(lines, fmt.Sprint(talk.Milliseconds(), ";"))
	}
	s := startSIPp(t, "agent.xml", address, lines)
	s.Await("the phones listen", func() error { return listening(address) })
	return s
}

// listening sends a keep-alive, which a closed port refuses. SIPp would take any request for a call.
func listening(address string) error {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_, err = conn.Write([]byte("\r\n\r\n"))
	if err = errors.Join(err, conn.SetReadDeadline(time.Now().Add(quiet))); err == nil {
		_, err = conn.Read(make([]byte, 4))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return err
}

// registerPhones registers each user as being at the address.
func registerPhones(t *testing.T, address, proxy string, passwords map[string]string) {
	var lines []string
	for user, password := range passwords {
		lines = append(lines, fmt.Sprintf("%s;[authentication username=%[1]s password=%s]", user, password))
	}
	s := startSIPp(t, "register.xml", address, lines, "-r", "50", "-m", strconv.Itoa(len(lines)), proxy)
	require.Zero(t, s.Wait(), "SIPp's exit code")
}

// finish returns the exit code, however long the calls take. SIPp's own timeout bounds that.
func (s sipp) finish() int {
	for s.Running() {
		time.Sleep(roundInterval)
	}
	return s.Wait()
}

func (s sipp) legs() []Leg {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.Dir, "legs.log"))
	require.NoError(s.t, err)
	legs, err := ParseLog(string(text))
	require.NoError(s.t, err)
	return legs
}
