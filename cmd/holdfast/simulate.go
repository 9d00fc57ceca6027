package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"holdfast/internal/config"
	"holdfast/internal/simulate"
	"holdfast/internal/simulate/report"
	"holdfast/routing"
)

// A simulation holds the flags of simulate.
type simulation struct {
	traffic
	simulate.Options
	configs []string
	goal    float64
	json    bool
	html    string
}

func simulateCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "simulate --config FILE (--calls FILE | --rate [QUEUE=]CALLS_PER_HOUR)",
		Short: "Try configurations on past or generated calls",
		Long: "Run the routing rules on past or generated calls, in virtual time.\n\n" +
			"A call log is CSV, TSV or .xlsx, with arrival (a timestamp, or seconds), queue, talk_seconds, and optionally patience_seconds and priority.\n" +
			"Agents are ready throughout, or throughout their shifts if they have any.",
		Example: "  holdfast simulate --config site.yaml --calls january.csv\n" +
			"  holdfast simulate --config site.yaml --config proposed.yaml --calls january.csv --html report.html\n" +
			"  holdfast simulate --config site.yaml --rate refunds=200 --talk 3m --patience 5m --fewest-agents 80",
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.configs, "config", nil, "a routing configuration; repeat it to compare several on the same calls")
	flags.DurationVar(&s.AnswerAfter, "answer-after", 0, "how long an agent lets the phone ring")
	flags.Float64Var(&s.goal, "fewest-agents", 0, "find the fewest agents with whom every queue has this service level, in percent")
	flags.BoolVar(&s.json, "json", false, "print JSON")
	flags.StringVar(&s.html, "html", "", "also write a report with charts to this file")
	s.bind(flags)
	return cmd
}

func (s *simulation) check(cmd *cobra.Command) error {
	switch {
	case len(s.configs) == 0 || len(s.configs) > report.MaxRuns:
		return fmt.Errorf("give --config, up to %d times", report.MaxRuns)
	case s.AnswerAfter < 0:
		return errors.New("--answer-after is negative")
	case cmd.Flags().Changed("fewest-agents") && !(s.goal > 1 && s.goal <= 100):
		return errors.New("--fewest-agents is a service level in percent, such as 80")
	}
	if existing, err := os.Stat(s.html); err == nil && slices.ContainsFunc(append(slices.Clone(s.configs), s.log), func(path string) bool {
		input, err := os.Stat(path)
		return err == nil && os.SameFile(existing, input)
	}) {
		return fmt.Errorf("--html would overwrite %s, which is an input", s.html)
	}
	return s.traffic.check(cmd.Flags())
}

func (s *simulation) run(cmd *cobra.Command) error {
	if err := s.check(cmd); err != nil {
		return err
	}
	var configs []routing.Config
	for _, path := range s.configs {
		file, _, err := config.Read(path)
		if err != nil {
			return err
		}
		for _, queue := range file.Unserved() {
			if s.goal == 0 {
				cmd.PrintErrf("warning: no agent in %s can serve queue %q\n", path, queue)
			}
		}
		configs = append(configs, file.Config)
	}
	calls, err := s.calls(s.configs[0], &configs[0], cmd.PrintErrln)
	if err != nil {
		return err
	}
	page := report.Report{Source: s.describe(), Zone: s.Start.Location()}
	if page.Runs, err = s.compare(cmd, configs, calls); err != nil {
		return err
	}
	if s.html != "" {
		var text bytes.Buffer
		if err := errors.Join(page.HTML(&text), os.WriteFile(s.html, text.Bytes(), 0o644)); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
	}
	if s.json {
		return page.JSON(cmd.OutOrStdout())
	}
	return page.Text(cmd.OutOrStdout())
}

func (s *simulation) compare(cmd *cobra.Command, configs []routing.Config, calls []simulate.Call) ([]report.Run, error) {
	runs, faults := make([]report.Run, len(configs)), make([]error, len(configs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range configs {
		run := &runs[i]
		run.Config = s.configs[i]
		group.Go(func() error {
			own, _, err := simulate.Assign(calls, &c, nil)
			switch {
			case err != nil:
			case s.goal > 0:
				run.Staffing, run.Result, err = simulate.FewestAgents(cmd.Context(), c, own, s.goal/100, s.Options)
			default:
				run.Result, err = simulate.Run(cmd.Context(), c, own, s.Options)
			}
			if err != nil {
				faults[i] = fmt.Errorf("%s: %w", run.Config, err)
			}
			return nil // So that the faults come in the files' order.
		})
	}
	return runs, errors.Join(group.Wait(), errors.Join(faults...))
}
