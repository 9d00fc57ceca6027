package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/analytics/text"
	"holdfast/internal/labelled"
)

// examples holds the flags that say how to read a labelled file, and how to print its score.
type examples struct {
	labelled.Options
	given  map[string]*[]string
	asJSON bool
}

func (e *examples) bind(cmd *cobra.Command, sentiment bool) {
	flags := cmd.Flags()
	flags.StringVar(&e.Text, "text", "text", "the heading of the column of texts")
	flags.StringVar(&e.Label, "label", "label", "the heading of the column of labels")
	flags.StringVar(&e.Sheet, "sheet", "", "the sheet to read, if a workbook has several")
	flags.StringVar(&e.Encoding, "encoding", "", encodingUsage)
	flags.BoolVar(&e.asJSON, "json", false, "print the score as JSON")
	if e.given = map[string]*[]string{}; sentiment {
		for _, name := range labelled.Sentiments {
			e.given[name] = flags.StringSlice(name, nil, "the labels that stand for "+name+", if the file does not show")
		}
	}
}

func (e *examples) read(cmd *cobra.Command, path string) (*labelled.Set, error) {
	e.Given = map[string][]string{}
	for name, labels := range e.given {
		e.Given[name] = *labels
	}
	set, err := labelled.Read(path, e.Options)
	if err != nil {
		return nil, err
	}
	for _, note := range set.Notes {
		cmd.PrintErrln(path + ": " + note)
	}
	return set, nil
}

func (e *examples) print(cmd *cobra.Command, score text.Score, of string) error {
	if e.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(score)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Accuracy: %.1f%% on %s%s. Always giving the commonest label scores %.1f%%.\n", 100*score.Accuracy, counted(score.Examples, "example"), of, 100*score.Baseline)
	fmt.Fprintf(&out, "Live, %.1f%% of them would get %s, and %.1f%% of those the right one.\n", 100*score.Decided,
		map[text.Kind]string{text.Topics: "a topic", text.Sentiment: "a positive or negative sentiment"}[e.Kind], 100*score.DecidedAccuracy)
	out.WriteString("Labels, weakest first:\n")
	for _, label := range score.Labels[:min(len(score.Labels), 5)] {
		fmt.Fprintf(&out, "  %s: %d right of %d\n", label.Label, label.Correct, label.Examples)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), out.String())
	return err
}

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Learn topics or sentiment from labelled texts",
		Args:  onlySubcommands,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(trainKindCommand(text.Topics), trainKindCommand(text.Sentiment))
	return cmd
}

func trainKindCommand(kind text.Kind) *cobra.Command {
	e := examples{Options: labelled.Options{Kind: kind}}
	var out string
	short := "Learn " + string(kind) + " from labelled texts in CSV, TSV or .xlsx"
	cmd := &cobra.Command{
		Use:   string(kind) + " FILE --text COLUMN --label COLUMN --out MODEL",
		Short: short,
		Long:  short + ".\n\nIt trains on four fifths of the file and prints the accuracy on the rest. The model that it saves is then trained on the whole.",
		Args:  orUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(out, args[0]); err != nil {
				return err
			}
			set, err := e.read(cmd, args[0])
			if err != nil {
				return err
			}
			model, score, err := text.Learn(cmd.Context(), kind, set.Examples)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			model.Readings = set.Readings
			encoded, err := model.Encode()
			if err == nil {
				err = writeWhole(out, encoded, 0o644)
			}
			if err != nil {
				return err
			}
			cmd.PrintErrf("%s: %d labels, from %s\n", out, len(model.Labels), counted(len(set.Examples), "example"))
			return e.print(cmd, score, " held out of training")
		},
	}
	e.bind(cmd, kind == text.Sentiment)
	cmd.Flags().StringVar(&out, "out", "", "the model's file")
	return cmd
}

func evaluateCommand() *cobra.Command {
	var e examples
	cmd := &cobra.Command{
		Use:   "evaluate MODEL FILE --text COLUMN --label COLUMN",
		Short: "Score a model on labelled texts",
		Long:  "Score a model on labelled texts.\n\nMODEL is a file from `holdfast train`, or the word default for the sentiment that needs no training.",
		Args:  orUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			e.Kind = text.Sentiment
			if _, missing := os.Stat(args[0]); args[0] != "default" || missing == nil {
				if e.Model, err = text.LoadModel(args[0], ""); err != nil {
					return err
				}
				e.Kind = e.Model.Kind
			}
			set, err := e.read(cmd, args[1])
			if err != nil {
				return err
			}
			return e.print(cmd, text.Evaluate(e.Model, set.Examples), "")
		},
	}
	e.bind(cmd, true)
	return cmd
}

// checkOutput finds out before the work what would stop --out from being written, or would lose an input.
func checkOutput(out string, inputs ...string) error {
	if out == "" {
		return errors.New("give --out, the file to write")
	}
	if _, err := os.Stat(filepath.Dir(out)); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	existing, err := os.Stat(out)
	if err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("--out: %s is not a plain file", out)
	}
	for _, input := range inputs {
		if read, _ := os.Stat(input); os.SameFile(existing, read) { // A missing file is the same as none.
			return fmt.Errorf("--out would overwrite %s", input)
		}
	}
	return nil
}

// writeWhole replaces a file in one step, since a node may be reading it.
func writeWhole(path string, content []byte, mode os.FileMode) error {
	part := fmt.Sprintf("%s.%d.part", path, os.Getpid())
	err := os.WriteFile(part, content, mode)
	if err == nil {
		err = os.Rename(part, path)
	}
	if err != nil {
		_ = os.Remove(part) // It may never have been made.
	}
	return err
}
