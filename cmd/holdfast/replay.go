package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast/analytics/results"
	"holdfast/api"
	"holdfast/api/client"
)

// progressInterval spaces the lines of a long replay.
const progressInterval = 5 * time.Second

// dated turns how long ago, such as 90m or 7d, into a time, and leaves any other text.
func dated(from string, now time.Time) string {
	scale := time.Duration(1)
	ago, err := time.ParseDuration(from)
	if days, is := strings.CutSuffix(from, "d"); is {
		scale = 24
		ago, err = time.ParseDuration(days + "h")
	}
	if err != nil {
		return from
	}
	return now.Add(-scale * ago.Abs()).Format(time.RFC3339)
}

func replayCommand() *cobra.Command {
	var server remote
	var step api.ReplayRequest
	cmd := &cobra.Command{
		Use:   "replay --from TIME",
		Short: "Reprocess a running Holdfast's analytics by today's settings",
		Long: "Replay reads a tenant's events again and adds the findings that are missing. Then it gives every finding since\n" +
			"the time to today's words, models and rules. Nothing counts twice, so it is safe to stop and to repeat.",
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if step.From == "" {
				return errors.New("give --from, such as 2026-03-29, 2026-03-29T09:00 or 2h")
			}
			step.From = dated(step.From, time.Now())
			var total results.ReplayProgress
			summary := func() string {
				return fmt.Sprintf("read %s and added %s; judged %s again, of which %d changed",
					counted(total.Events, "event"), counted(total.Added, "missing finding"), counted(total.Judged, "finding"), total.Changed)
			}
			for said, more := time.Now(), true; more; more = step.Cursor != "" {
				err := server.call(cmd.Context(), func(ctx context.Context, c *client.Client) error {
					done, err := c.Replay(ctx, step)
					total.Events, total.Added, total.Judged, total.Changed = total.Events+done.Events, total.Added+done.Added, total.Judged+done.Judged, total.Changed+done.Changed
					step.Cursor = done.NextCursor
					return err
				})
				if err != nil {
					return err
				}
				if time.Since(said) > progressInterval {
					said = time.Now()
					cmd.PrintErrln("so far,", summary())
				}
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), summary())
			return err
		},
	}
	server.bind(cmd.Flags())
	cmd.Flags().StringVar(&step.From, "from", "", "a date, a time in the site's zone or with an offset, or how long ago, such as 2h or 7d")
	return cmd
}
