package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"holdfast/acd"
	"holdfast/api/client"
	"holdfast/internal/config"
	"holdfast/routing"
)

// A doctor holds the flags of the command.
type doctor struct {
	backends
	server     remote
	configFile string
	timeout    time.Duration
}

func doctorCommand() *cobra.Command {
	var d doctor
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check Redis, Kafka and the switches, and say how to mend them",
		Long: "Check Redis, Kafka, each switch, its dialplan and its sounds, and say how to mend them.\n\n" +
			"Give it the flags or the environment of serve. It changes nothing and places no call.",
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if d.timeout <= 0 {
				return errors.New("--timeout must be positive")
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), d.timeout)
			defer cancel()
			return d.examine(ctx).write(cmd.OutOrStdout())
		},
	}
	d.bind(cmd.Flags())
	d.server.bind(cmd.Flags())
	cmd.Flags().StringVar(&d.configFile, "config", "", "the routing configuration to check the switches against (default: the running one)")
	cmd.Flags().DurationVar(&d.timeout, "timeout", 30*time.Second, "how long all the checks may take")
	return cmd
}

// examine checks the servers at the same time, so that a silent one does not use up the others' time.
func (d *doctor) examine(ctx context.Context) findings {
	var store, bus, setup, switches findings
	var checks sync.WaitGroup
	checks.Go(func() { store = checkRedis(ctx, d.redis) })
	checks.Go(func() { bus = checkKafka(ctx, d.kafka) })
	file := d.readConfig(ctx, &setup)
	switches = d.checkSwitches(ctx, file)
	checks.Wait()
	all := slices.Concat(setup, store, bus, switches)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		all.fail("doctor", "time ran out, which may be the cause of failures above", "raise --timeout")
	}
	return all
}

// readConfig returns an empty configuration if it fails, and always names the tenant.
func (d *doctor) readConfig(ctx context.Context, f *findings) (file config.File) {
	var err error
	source, mend := d.configFile, "correct the file; `holdfast check` lists its faults"
	if d.configFile != "" {
		file, _, err = config.Read(d.configFile)
	} else {
		source, mend = "the running service", "give --config FILE, or the --url and token of a process with the api role"
		ctx, cancel := context.WithTimeout(ctx, d.timeout/3)
		defer cancel()
		err = d.server.call(ctx, func(ctx context.Context, c *client.Client) error {
			text, err := c.Export(ctx)
			if err == nil {
				file, err = config.Parse(source, text)
			}
			return err
		})
	}
	tenant := cmp.Or(d.server.tenant, file.Tenant, acd.DefaultTenant)
	if err == nil && (routing.CheckTenant(tenant) != nil || cmp.Or(file.Tenant, tenant) != tenant) {
		err, mend = fmt.Errorf("%s is not for tenant %q", source, tenant), "correct --tenant"
	}
	if err != nil {
		f.fail("config", "numbers and sounds go unchecked: "+err.Error(), mend)
		return config.File{Tenant: tenant}
	}
	f.ok("config", fmt.Sprintf("tenant %s has %s and %s, from %s", tenant, counted(len(file.Queues), "queue"), counted(len(file.Numbers), "number"), source))
	file.Tenant = tenant
	return file
}

// A finding is the result of one check.
type finding struct{ verdict, subject, text, mend string }

// The verdicts. Only a failure sets the exit status.
const (
	passed  = "ok"
	skipped = "skip"
	warned  = "warn"
	failed  = "FAIL"
)

type findings []finding

func (f *findings) ok(subject, text string)   { *f = append(*f, finding{passed, subject, text, ""}) }
func (f *findings) skip(subject, text string) { *f = append(*f, finding{skipped, subject, text, ""}) }

func (f *findings) warn(subject, text, mend string) {
	*f = append(*f, finding{warned, subject, text, mend})
}

func (f *findings) fail(subject, text, mend string) {
	*f = append(*f, finding{failed, subject, text, mend})
}

// write prints the findings, and returns an error if any is a failure.
func (f findings) write(w io.Writer) error {
	var out strings.Builder
	count := map[string]int{}
	for _, one := range f {
		count[one.verdict]++
		// Errors may span lines, and servers choose some of the text.
		text := strings.Join(strings.FieldsFunc(one.subject+": "+one.text, func(r rune) bool { return r < ' ' }), "; ")
		fmt.Fprintf(&out, "%-4s  %s\n", one.verdict, text)
		if one.mend != "" {
			fmt.Fprintf(&out, "      to mend: %s\n", one.mend)
		}
	}
	summary := counted(count[failed], "failure") + " and " + counted(count[warned], "warning") + " in " + counted(len(f)-count[skipped], "check")
	if count[failed] == 0 {
		out.WriteString(summary + "\n")
	}
	if _, err := io.WriteString(w, out.String()); err != nil || count[failed] == 0 {
		return err
	}
	return errors.New(summary)
}

// some lists the first few of many names.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
