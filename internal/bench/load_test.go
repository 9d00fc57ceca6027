//go:build real && load

package bench

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

var runs = flag.String("runs", "calls,calls --rate 500,hold,overload,chat", "the subcommands of holdfast bench, each with its flags, separated by commas")

// TestBench is make bench: it gives the command a scratch Redis and Kafka.
func TestBench(t *testing.T) {
	redis, kafka := testserver.StartRedis(t), testserver.StartKafka(t, testserver.KafkaOptions{})
	for run := range strings.SplitSeq(*runs, ",") {
		cmd := exec.Command(testcluster.Binary(t), strings.Fields("bench "+run)...)
		cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), "HOLDFAST_REDIS="+redis.URL, "HOLDFAST_KAFKA="+kafka.Addr)
		t.Log("holdfast bench", run)
		require.NoError(t, cmd.Run())
	}
}
