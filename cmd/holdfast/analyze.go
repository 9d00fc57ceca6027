package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"holdfast/internal/calllog"
	"holdfast/internal/config"
	"holdfast/internal/transcript"
)

func analyzeCommand() *cobra.Command {
	var job transcript.Job
	var site, out string
	var columns, speakers []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "analyze FILE",
		Short: "Find the topics, sentiment and alerts in a transcript, and write a report",
		Long: "Find the topics, sentiment and alerts in a transcript, and write a report.\n\n" +
			"FILE is JSON or JSON Lines, a table in CSV, TSV or .xlsx, or lines such as \"customer: hello\".\n" +
			"A message has a text, and optionally from, time, conversation, queue and agent.",
		Args: orUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Path, job.Columns, job.Speakers = args[0], assignments(columns), assignments(speakers)
			out = cmp.Or(out, strings.TrimSuffix(filepath.Base(job.Path), filepath.Ext(job.Path))+"-report.html")
			if err := checkOutput(out, job.Path, site); err != nil {
				return err
			}
			if site != "" {
				file, _, err := config.Read(site)
				if err != nil {
					return err
				}
				job.Tenant, job.Settings = file.Tenant, file.Analytics
			}
			job.Progress = progressOn(cmd)
			report, err := transcript.Analyze(cmd.Context(), job)
			if err != nil {
				return err
			}
			var page bytes.Buffer
			if err := report.WriteHTML(&page); err != nil {
				return err
			}
			if err := writeWhole(out, page.Bytes(), 0o600); err != nil { // It holds what customers wrote.
				return err
			}
			return printAnalysis(cmd, report, out, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "the HTML report's file (default: NAME-report.html in this folder)")
	flags.BoolVar(&asJSON, "json", false, "print each finding as a line of JSON")
	flags.StringVar(&site, "config", "", "a configuration file, for its words, models and rules")
	flags.StringVar(&job.Models, "models", ".", "the folder of the models that the configuration names")
	flags.StringArrayVar(&columns, "column", nil, "the file's own heading or key for a field, as in text=Body; repeat it for each")
	flags.StringArrayVar(&speakers, "speaker", nil, "who a speaker is, as NAME=customer, agent, bot or system; repeat it for each")
	flags.StringVar(&job.Dates, "dates", "", "how times are written, if the file does not show: "+strings.Join(calllog.DateStyles, ", "))
	flags.StringVar(&job.Sheet, "sheet", "", "the sheet to read, if a workbook has several transcripts")
	flags.StringVar(&job.Encoding, "encoding", "", encodingUsage)
	return cmd
}

// progressOn draws a bar on standard error.
func progressOn(cmd *cobra.Command) func(done, total int) {
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription("Analysing"), progressbar.OptionShowCount(),
				progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionOnCompletion(func() { cmd.PrintErrln() }))
		}
		_ = bar.Set(done) // A bar that cannot be drawn spoils no report.
	}
}

func printAnalysis(cmd *cobra.Command, r *transcript.Report, path string, asJSON bool) error {
	const most = 5
	for _, note := range r.Notes {
		cmd.PrintErrln(note)
	}
	for _, refusal := range r.Refused[:min(len(r.Refused), most)] {
		cmd.PrintErrln("Refused:", refusal)
	}
	summary := fmt.Sprintf("%s in %s, %s, %s refused\n", counted(r.Messages(), "message"),
		counted(len(r.Conversations), "conversation"), counted(r.All.Alerts, "alert"), counted(len(r.Refused), "record"))
	for _, topic := range r.Topics[:min(len(r.Topics), most)] {
		summary += fmt.Sprintf("  %s: %s\n", topic.Name, counted(topic.Count, "mention"))
	}
	if summary += "Report: " + path + "\n"; !asJSON {
		_, err := fmt.Fprint(cmd.OutOrStdout(), summary)
		return err
	}
	cmd.PrintErr(summary)
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, f := range r.Findings {
		if err := json.NewEncoder(out).Encode(f); err != nil {
			return err
		}
	}
	return out.Flush()
}
