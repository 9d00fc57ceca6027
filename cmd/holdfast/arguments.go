package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// noArguments is cobra.NoArgs, without repeating the argument, which may be a URL with a password.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if kind := filepath.Ext(args[0]); (kind == ".yaml" || kind == ".yml") && cmd.Flags().Lookup("config") != nil {
		return fmt.Errorf("%s takes only flags; put --config before the file", cmd.Name())
	}
	return fmt.Errorf("%s takes only flags; separate several values with commas", cmd.Name())
}

// orUsage says what the command takes, where cobra would only count the arguments.
func orUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// onlySubcommands names them, for a command that does nothing itself.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return fmt.Errorf("unknown command %q: %s is followed by %s", args[0], cmd.Name(), strings.Join(names, " or "))
}
