package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"holdfast/api/apitest"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/store/kafka"
)

// doctorSecret is every password in these tests, and no output may hold it.
const doctorSecret = "s3cret-word"

const doctorConfig = "queues: [{name: sales}]\nnumbers: [{number: '5000', queue: sales}]\n"

// A checkUp is one run of doctor.
type checkUp struct {
	t   *testing.T
	out string
	err error
}

// runDoctor gives the configuration as a file, unless it is empty.
func runDoctor(t *testing.T, yaml string, args ...string) checkUp {
	t.Helper()
	if yaml != "" {
		path := filepath.Join(t.TempDir(), "site.yaml")
		require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
		args = append(args, "--config", path)
	}
	out, err := runConfigCommand(t, doctorCommand(), args...)
	require.NotContains(t, out, doctorSecret)
	require.Equal(t, strings.Contains(out, failed+" "), err != nil, "the exit status follows the failures:\n%s", out)
	require.Equal(t, strings.Count("\n"+out, "\n"+failed)+strings.Count("\n"+out, "\n"+warned), strings.Count(out, "to mend: "), out)
	return checkUp{t, out, err}
}

// says requires a finding that, with its remedy, holds all the texts.
func (c checkUp) says(verdict string, texts ...string) checkUp {
	c.t.Helper()
	for line := range strings.Lines(strings.ReplaceAll(c.out, "\n      ", " ")) {
		found := strings.HasPrefix(line, verdict)
		for _, text := range texts {
			found = found && strings.Contains(line, text)
		}
		if found {
			return c
		}
	}
	c.t.Fatalf("no %s with %q in:\n%s", verdict, texts, c.out)
	return c
}

func (c checkUp) passes() checkUp {
	c.t.Helper()
	require.NoError(c.t, c.err, c.out)
	return c
}

func TestDoctorReadsTheConfigurationFromTheRunningService(t *testing.T) {
	server := apitest.Start(t)
	remote := []string{"--url", server.URL, "--admin-token", apitest.AdminSecret, "--tenant", "acme"}
	_, err := runConfigCommand(t, applyCommand(), append(remote, fileWithEndpoint(t, "user/1"))...)
	require.NoError(t, err)
	runDoctor(t, "", remote...).passes().says(passed, "tenant acme has 2 queues", "running service").
		says(skipped, "SQLite").says(skipped, "--kafka").says(warned, "no --switch")

	runDoctor(t, "", "--url", server.URL, "--admin-token", doctorSecret).says(failed, "config", "HOLDFAST_ADMIN_TOKEN")
	runDoctor(t, "", "--url", "http://"+testserver.FreeAddr(t), "--admin-token", doctorSecret).says(failed, "config", "--config FILE")
}

func TestDoctorReportsWrongInputAndGoesOn(t *testing.T) {
	runDoctor(t, "queues: [{nme: a}]", "--redis", "reddis://:"+doctorSecret+"@127.0.0.1", "--switch", doctorSecret, "--kafka", doctorSecret).
		says(failed, "config", "nme").says(failed, "correct --redis").says(failed, "correct --switch").says(failed, "--kafka flags")
	runDoctor(t, "tenant: acme\n"+doctorConfig, "--tenant", "other").says(failed, "correct --tenant")
}

func TestDoctorNamesServersThatAreDown(t *testing.T) {
	down := testserver.FreeAddr(t)
	runDoctor(t, doctorConfig, "--redis", "redis://:"+doctorSecret+"@"+down, "--kafka", down, "--switch", "esl://:"+doctorSecret+"@"+down).
		says(failed, "redis: unreachable").says(failed, "kafka: unreachable").says(failed, "switch "+down+": unreachable")
}

func TestDoctorGivesUpWhenServersAreSilent(t *testing.T) {
	address, _ := testswitch.Simulated(t).Start(testswitch.Options{}).ESL()
	silent := testserver.StartProxy(t, address)
	silent.Stall()
	runDoctor(t, "", "--timeout", "300ms", "--url", "http://"+silent.Addr, "--admin-token", doctorSecret,
		"--redis", "redis://"+silent.Addr, "--kafka", silent.Addr, "--switch", "esl://:"+doctorSecret+"@"+silent.Addr).
		says(failed, "config").says(failed, "redis").says(failed, "kafka").says(failed, "switch").says(failed, "raise --timeout")
}

func TestDoctorCreatesNoTopicEvenIfTheBrokerWould(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.AllowAutoTopicCreation())
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	testserver.NewKafkaAdmin(t, address).CreateTopic(kafka.EventsTopic, 4)
	for range 2 {
		runDoctor(t, doctorConfig, "--kafka", address).passes().says(passed, "kafka "+cluster.ListenAddrs()[1]).
			says(warned, kafka.AssignmentsTopic, "does not exist").says(warned, kafka.EventsTopic, "one copy")
	}
}

func TestDoctorJudgesATopicByItsPartitions(t *testing.T) {
	for verdict, topic := range map[string]kafka.Topic{
		passed: {Partitions: 3, Copies: 3}, warned: {Partitions: 3, Copies: 3, Lagging: 1}, failed: {Partitions: 3, Copies: 3, Leaderless: 1},
	} {
		var f findings
		checkTopic(&f, topic, 3)
		require.Equal(t, verdict, f[0].verdict)
	}
}
