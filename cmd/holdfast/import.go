package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/config"
	"holdfast/internal/importer"
)

const encodingUsage = "the encoding of text with no byte order mark, such as windows-1252 (default UTF-8)"

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Turn mod_callcenter's files, or a roster, into configuration",
		// A command that cannot run would answer a mistyped subcommand with its help, and succeed.
		Args: onlySubcommands,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(importCallcenterCommand(), importAgentsCommand())
	return cmd
}

func importCallcenterCommand() *cobra.Command {
	var options importer.CallcenterOptions
	var vars []string
	cmd := &cobra.Command{
		Use:   "callcenter FILE...",
		Short: "Print the configuration that does what mod_callcenter did",
		Long: "Print the configuration that does what mod_callcenter did.\n\n" +
			"The files, in any order, are callcenter.conf.xml, vars.xml, and the output of `callcenter_config agent list` and `tier list`.\n" +
			"Whatever cannot be carried over is named with its line, on standard error and in comments.",
		Args: orUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			options.Vars = map[string]string{}
			for _, assignment := range vars {
				name, value, found := strings.Cut(assignment, "=")
				if !found || name == "" {
					return fmt.Errorf("--var %q must be NAME=VALUE", assignment)
				}
				options.Vars[name] = value
			}
			result, err := importer.Callcenter(paths, options)
			return printImport(cmd, result, err)
		},
	}
	cmd.Flags().StringArrayVar(&vars, "var", nil, "the value of a $${global}, as NAME=VALUE; repeat it for each")
	cmd.Flags().StringVar(&options.Encoding, "encoding", "", encodingUsage)
	return cmd
}

func importAgentsCommand() *cobra.Command {
	var options importer.RosterOptions
	var into string
	cmd := &cobra.Command{
		Use:   "agents FILE",
		Short: "Print the agents of a roster in CSV, TSV or .xlsx",
		Long: "Print the agents of a roster in CSV, TSV or .xlsx.\n\n" +
			"Its columns are id, endpoint or extension, and optionally skills (or one column for each skill), shifts, time zone and on demand.",
		Args: orUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if into != "" {
				file, _, err := config.Read(into)
				if err != nil {
					return err
				}
				options.Into = &file
			}
			result, err := importer.Roster(args[0], options)
			return printImport(cmd, result, err)
		},
	}
	cmd.Flags().StringVar(&into, "into", "", "print this whole configuration file, with the roster's agents added or updated")
	cmd.Flags().StringVar(&options.Zone, "zone", "", "the time zone of shifts whose row names none, such as Europe/London")
	cmd.Flags().StringArrayVar(&options.Ignore, "ignore", nil, "the heading of a column that is not to be read; repeat it for each")
	cmd.Flags().StringVar(&options.Sheet, "sheet", "", "the sheet to read, if a workbook has several rosters")
	cmd.Flags().StringVar(&options.Encoding, "encoding", "", encodingUsage)
	return cmd
}

func printImport(cmd *cobra.Command, result importer.Result, err error) error {
	for _, note := range result.Notes {
		cmd.PrintErrln(note)
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(result.YAML)
	}
	return err
}
