package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestTheModelsFlagsAreChecked(t *testing.T) {
	check := func(args string) error {
		var m modelSettings
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		m.bind(flags)
		require.NoError(t, flags.Parse(strings.Fields("--model-name small "+args)))
		return m.check()
	}
	require.NoError(t, check(""))
	require.NoError(t, check("--model-daily-tokens 0 --model-daily-budget 5 --model-completion-price 0.6"))
	for args, says := range map[string]string{
		"--model-name=": "needs --model-name", "--model-concurrency 0": "from 1 to", "--model-context 600": "--model-context at least",
		"--model-timeout 0s": "above 0", "--model-prompt-price -1": "from 0 up", "--model-daily-budget NaN": "must be numbers",
		"--model-daily-budget 5": "needs --model-prompt-price",
	} {
		require.ErrorContains(t, check(args), says, args)
	}
}
