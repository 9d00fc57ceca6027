package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/api/client"
	"holdfast/internal/demo"
)

func demoCommand() *cobra.Command {
	// The demo starts from serve's defaults and not from the environment, so that it cannot touch a real site.
	var s settings
	s.bind(pflag.NewFlagSet("serve", pflag.ContinueOnError))
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve, with a simulated switch, callers and agents",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			if length > 0 {
				defer time.AfterFunc(length, cancel).Stop()
			}
			return runDemo(ctx, s, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&s.httpListen, "http-listen", s.httpListen, "where REST, health and metrics are served")
	cmd.Flags().StringVar(&s.adminToken, "admin-token", "", "the admin's API token (default: a new one, which is printed)")
	cmd.Flags().DurationVar(&length, "for", 0, "stop after this long (default: at Ctrl-C)")
	return cmd
}

func runDemo(ctx context.Context, s settings, out io.Writer) (err error) {
	if s.dataDir, err = os.MkdirTemp("", "holdfast-demo"); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(s.dataDir)) }()
	shown := "$HOLDFAST_ADMIN_TOKEN"
	if s.adminToken == "" {
		s.adminToken = rand.Text()
		shown = s.adminToken
	}
	p, floor, err := openDemo(s)
	if err != nil {
		return err
	}
	defer floor.Switch.Kill()

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return p.run(running) })
	group.Go(func() error {
		select {
		case <-p.started:
		case <-running.Done():
			return nil
		}
		if err := playDemo(running, p, floor, shown, out); ctx.Err() == nil {
			return err
		}
		return nil
	})
	return group.Wait()
}

// openDemo opens a process and a switch, each of which needs the other's address.
func openDemo(s settings) (*process, *demo.Floor, error) {
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	o := demo.Options{Listen: reserved.Addr().String(), Password: rand.Text(), Recordings: filepath.Join(s.dataDir, "recordings")}
	s.eslListen, s.logLevel, s.drain, s.switches = "127.0.0.1:0", "error", 0, []string{"esl://:" + o.Password + "@" + o.Listen}
	s.past.recordings, s.webhookAllow = o.Recordings, []string{"127.0.0.1"} // The demo's plug-in is there.
	p, err := newProcess(s)
	if _ = reserved.Close(); err != nil { // Nothing was accepted.
		return nil, nil, err
	}
	o.Node = p.esl.Addr().String()
	floor, err := demo.New(o, time.Now())
	if err != nil {
		p.close()
	}
	return p, floor, err
}

func playDemo(ctx context.Context, p *process, floor *demo.Floor, token string, out io.Writer) error {
	api := &client.Client{URL: listenerURL(p.http.Addr().String()), Token: p.adminToken}
	if _, err := fmt.Fprintln(out, "Simulating the past day..."); err != nil {
		return err
	}
	past, orders, err := floor.Past(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(p.history.Record(ctx, past), floor.Configure(ctx, api)); err != nil {
		return err
	}
	if err := p.results.Take(ctx, acd.Batch{Events: past}); err != nil { // By the rules that are now in force.
		return err
	}
	if _, err := api.ImportRecords(ctx, orders); err != nil {
		return err
	}
	users, err := floor.AddUsers(ctx)
	if err != nil {
		return err
	}
	banner := fmt.Sprintf("Holdfast is routing simulated calls and chats. The site is in %s, where it is %s. Ctrl-C stops it, and keeps nothing.\n\n"+
		"  Console: %s/\n  Widget:  %s (sign in as the agent to answer its chats)\n\n  %-12s%-12s%s\n",
		floor.Zone(), time.Now().In(floor.Zone()).Format("15:04"), api.URL, api.URL+demo.WidgetPath, "Role", "User name", "Password")
	for _, u := range users {
		banner += fmt.Sprintf("  %-12s%-12s%s\n", u.Role, u.Name, u.Password)
	}
	if _, err := fmt.Fprintf(out, "%s\n  curl -H \"Authorization: Bearer %s\" %s/v1/contacts\n\n", banner, token, api.URL); err != nil {
		return err
	}
	return floor.Run(ctx, out)
}
