package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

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
	s.eslListen, s.logLevel, s.drain = "127.0.0.1:0", "error", 0
	p, err := newProcess(s)
	if err != nil {
		return err
	}
	floor, err := demo.New(p.esl.Addr().String(), out)
	if err != nil {
		p.close()
		return err
	}
	defer floor.Switch.Kill()
	api := &client.Client{URL: listenerURL(p.http.Addr().String()), Token: s.adminToken}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return p.run(running) })
	group.Go(func() error {
		select {
		case <-p.started:
		case <-running.Done():
			return nil
		}
		_, err := fmt.Fprintf(out, "Holdfast is routing simulated calls; Ctrl-C stops it. Try:\n  curl -H \"Authorization: Bearer %s\" %s/v1/contacts\n\n", shown, api.URL)
		if err == nil {
			err = floor.Run(running, api)
		}
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
	return group.Wait()
}
