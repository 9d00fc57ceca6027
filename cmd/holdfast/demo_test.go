package main

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheDemoShowsCallsBeingAnswered(t *testing.T) {
	t.Setenv("HOLDFAST_REDIS", "the demo must not read this")
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	output, screen := io.Pipe()
	root := rootCommand()
	root.SetOut(screen)
	root.SetArgs([]string{"demo", "--http-listen", "127.0.0.1:0"})
	go func() { screen.CloseWithError(root.ExecuteContext(ctx)) }()

	answered, shown := regexp.MustCompile(`is answered by agent-100\d after [\d.]+s in (refunds|orders)$`), false
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if answered.MatchString(lines.Text()) {
			shown = true
			stop()
		}
	}
	require.NoError(t, lines.Err())
	require.True(t, shown)
}
