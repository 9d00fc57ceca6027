package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"holdfast/internal/bench"
)

// maxBenchCalls bounds a run, which keeps every call in memory to check it.
const maxBenchCalls = 2_000_000

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure Holdfast on this machine",
		Long: "Measure Holdfast on this machine.\n\n" +
			"The measurements of the service start their own processes and a simulated switch. They need\n" +
			"an empty Redis and an empty Kafka, refuse any other, and leave both empty.",
	}
	cmd.AddCommand(
		loadCommand("calls", "Time whole calls, and give the cost of one", bench.Calls, bench.Load{Rate: 1000, For: time.Minute}),
		loadCommand("overload", "Offer more calls than the machine can carry", bench.Overload, bench.Load{Rate: 3000, For: time.Minute}),
		loadCommand("soak", "See what a long run leaves behind", bench.Soak, bench.Load{Rate: 10, For: 30 * time.Minute}),
		holdCommand(), matcherCommand(), takeoverCommand(), chatCommand(), analyticsBenchCommand(),
	)
	return cmd
}

func loadCommand(name, short string, measure func(context.Context, bench.Options, bench.Load) error, l bench.Load) *cobra.Command {
	cmd := serviceBench(name, short, func(ctx context.Context, o bench.Options) error {
		if l.Rate < 1 || l.Rate > 50_000 || l.For < time.Second || float64(l.Rate)*l.For.Seconds() > maxBenchCalls {
			return errors.New("--rate must be from 1 to 50,000 and --for at least 1s, with at most 2,000,000 calls in all")
		}
		return measure(ctx, o, l)
	})
	cmd.Flags().IntVar(&l.Rate, "rate", l.Rate, "calls a second")
	cmd.Flags().DurationVar(&l.For, "for", l.For, "how long to place calls")
	return cmd
}

func holdCommand() *cobra.Command {
	var callers int
	var watch time.Duration
	cmd := serviceBench("hold", "Give the cost of a caller who waits, and of replacing their node", func(ctx context.Context, o bench.Options) error {
		return bench.Hold(ctx, o, callers, watch)
	})
	cmd.Flags().IntVar(&callers, "callers", 10_000, "how many wait")
	cmd.Flags().DurationVar(&watch, "for", 15*time.Second, "how long to watch them, and 100 before them")
	return cmd
}

func chatCommand() *cobra.Command {
	var chats int
	var l bench.Load
	cmd := serviceBench("chat", "Time messages from one api process to the streams of another", func(ctx context.Context, o bench.Options) error {
		return bench.Chat(ctx, o, chats, l)
	})
	cmd.Flags().IntVar(&chats, "chats", 5000, "how many are open")
	cmd.Flags().IntVar(&l.Rate, "rate", 2000, "messages a second")
	cmd.Flags().DurationVar(&l.For, "for", time.Minute, "how long to send messages")
	return cmd
}

func serviceBench(name, short string, measure func(context.Context, bench.Options) error) *cobra.Command {
	var o bench.Options
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o.Binary, err = os.Executable(); err != nil {
				return err
			}
			go spaceCollections(cmd.Context())
			o.Out = cmd.OutOrStdout()
			return measure(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVar(&o.Redis, "redis", "", "an empty Redis, as redis://HOST:PORT")
	cmd.Flags().StringSliceVar(&o.Kafka, "kafka", nil, "an empty Kafka, as HOST:PORT,...")
	cmd.Flags().StringVar(&o.Profiles, "profiles", "", "a folder for each process's CPU and heap profiles")
	return cmd
}
