package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"holdfast/internal/bench"
)

const (
	defaultBenchAgents = 100_000
	agentsUsage        = "how many agents, with a queue for every 100 and 10 contacts waiting for each"
)

func checkBenchAgents(agents int) error {
	if agents < 1000 || agents > 500_000 {
		return errors.New("--agents must be from 1,000 to 500,000")
	}
	return nil
}

func matcherCommand() *cobra.Command {
	var agents int
	cmd := &cobra.Command{
		Use:   "matcher",
		Short: "Time the matcher alone on one core, at one size and at a tenth of it",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkBenchAgents(agents); err != nil {
				return err
			}
			return bench.Matcher(cmd.Context(), cmd.OutOrStdout(), agents)
		},
	}
	cmd.Flags().IntVar(&agents, "agents", defaultBenchAgents, agentsUsage)
	return cmd
}

func takeoverCommand() *cobra.Command {
	var agents int
	cmd := serviceBench("takeover", "Time a large tenant's cold reload, and a standby's takeover", func(ctx context.Context, o bench.Options) error {
		if err := checkBenchAgents(agents); err != nil {
			return err
		}
		return bench.Takeover(ctx, o, agents)
	})
	cmd.Flags().IntVar(&agents, "agents", defaultBenchAgents, agentsUsage)
	return cmd
}
