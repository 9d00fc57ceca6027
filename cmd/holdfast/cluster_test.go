package main

import (
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestHalfOfAClusterIsRefused(t *testing.T) {
	const together = "--series-url and --opentsdb-url go together, and need --kafka and a database"
	// Nothing connects until a process runs.
	kafka, reads, writes := "--kafka=127.0.0.1:1", "--series-url=http://127.0.0.1:1", "--opentsdb-url=http://127.0.0.1:1"
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{kafka, reads}, together},
		{[]string{kafka, writes}, together},
		{[]string{reads, writes}, together},
		{[]string{kafka, reads, "--opentsdb-url=victoria:4242"}, "--opentsdb-url: the URL is not like http://HOST:4242"},
	} {
		var s settings
		flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
		s.bind(flags)
		require.NoError(t, flags.Parse(append(c.args, "--data-dir", t.TempDir())))
		_, err := newProcess(s)
		require.EqualError(t, err, c.want, c.args)
	}
}
