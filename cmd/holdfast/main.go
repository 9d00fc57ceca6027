// Command holdfast is a call-centre router for FreeSWITCH clusters.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "holdfast:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "holdfast",
		Short: "A call-centre router for FreeSWITCH clusters",
		Long: "Holdfast is a call-centre router for FreeSWITCH clusters.\n\n" +
			"Every flag is also an environment variable: --esl-listen is HOLDFAST_ESL_LISTEN.",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readEnvironment(cmd.Flags()) },
	}
	root.AddCommand(serveCommand(), demoCommand(), dialplanCommand(), checkCommand(), applyCommand(), exportCommand(), importCommand(), doctorCommand(), replayCommand(), analyzeCommand(), trainCommand(), evaluateCommand(), simulateCommand(), benchCommand())
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

// readEnvironment fills in the flags that the command line left out. Its errors do not repeat a value, which may be a secret.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "HOLDFAST_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && f.Name != "version" && flags.Set(f.Name, value) != nil {
			err = fmt.Errorf("%s is not a valid %s", name, f.Value.Type())
		}
	})
	return err
}
