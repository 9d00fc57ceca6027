package main

import (
	"github.com/spf13/cobra"

	"holdfast/acd"
	"holdfast/esl"
	"holdfast/routing"
)

func dialplanCommand() *cobra.Command {
	var plan esl.Dialplan
	cmd := &cobra.Command{
		Use:     "dialplan --nodes HOST:PORT,... --numbers REGEX",
		Short:   "Print the FreeSWITCH extensions that hand calls to the nodes",
		Example: "  holdfast dialplan --nodes 10.0.0.5:8084,10.0.0.6:8084 --numbers '^500[01]$'",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := routing.CheckTenant(plan.Tenant); err != nil {
				return err
			}
			return plan.Write(cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&plan.Nodes, "nodes", nil, "the ESL nodes, as the switch reaches them")
	flags.StringVar(&plan.Numbers, "numbers", "", "a regular expression for the dialled numbers that Holdfast takes")
	flags.StringVar(&plan.Context, "context", "public", "the dialplan context that the extensions go into")
	flags.StringVar(&plan.Tenant, "tenant", acd.DefaultTenant, "the tenant that gets these calls")
	flags.StringVar(&plan.Fallback, "fallback", "", `where callers go when no node is up, as "EXTENSION [DIALPLAN [CONTEXT]]" (default: a tone and a hang-up)`)
	flags.DurationVar(&plan.OutageLimit, "outage-limit", esl.DefaultOutageLimit, "how long callers hold with no node before the fallback")
	_, _ = cmd.MarkFlagRequired("nodes"), cmd.MarkFlagRequired("numbers") // Both are defined above.
	return cmd
}
