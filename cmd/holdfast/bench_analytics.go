package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast/internal/bench"
	"holdfast/internal/config"
	"holdfast/internal/sheet"
)

// maxBenchMessages is in bytes. Every message is held as an event.
const maxBenchMessages = 16 << 20

func analyticsBenchCommand() *cobra.Command {
	var a bench.Analysis
	var messages, settings, profile string
	cmd := &cobra.Command{
		Use:   "analytics",
		Short: "Time messages on one core through parsing, masking, segmenting, solving and rules",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if a.For <= 0 || a.For > time.Hour {
				return errors.New("--for must be above 0s, and at most 1h")
			}
			if messages != "" {
				if a.Messages, err = readMessageLines(messages); err != nil {
					return err
				}
			}
			if settings != "" {
				file, _, err := config.Read(settings)
				if err != nil {
					return err
				}
				a.Settings = file.Analytics
			}
			var samples bytes.Buffer
			if profile != "" {
				a.Profile = &samples
			}
			go spaceCollections(cmd.Context())
			if err := bench.Analytics(cmd.Context(), cmd.OutOrStdout(), a); err != nil || profile == "" {
				return err
			}
			return os.WriteFile(profile, samples.Bytes(), 0o600)
		},
	}
	cmd.Flags().StringVar(&messages, "messages", "", "a text file with a message on each line (default: made-up ones in Chinese)")
	cmd.Flags().StringVar(&settings, "config", "", "a configuration file, for its words, models and rules")
	cmd.Flags().StringVar(&a.Models, "models", ".", "the folder of the models that it names")
	cmd.Flags().DurationVar(&a.For, "for", 10*time.Second, "how long to time")
	cmd.Flags().StringVar(&profile, "profile", "", "a file for a CPU profile")
	return cmd
}

func readMessageLines(path string) (messages []string, err error) {
	raw, err := sheet.ReadFile(path, maxBenchMessages)
	if err != nil {
		return nil, err
	}
	text, err := sheet.Decode(raw, "")
	if err != nil || sheet.Undecoded(text) {
		return nil, fmt.Errorf("%s is not readable text; save it as UTF-8", path)
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			messages = append(messages, line)
		}
	}
	if len(messages) == 0 {
		return nil, fmt.Errorf("%s has no messages", path)
	}
	return messages, nil
}
