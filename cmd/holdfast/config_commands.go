package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"holdfast/api/client"
	"holdfast/internal/config"
	"holdfast/routing"
)

// remoteTimeout leaves time to send and apply the largest file.
const remoteTimeout = 5 * time.Minute

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE",
		Short: "Validate a configuration file",
		Args:  orUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, _, err := config.Read(args[0])
			if err != nil {
				return err
			}
			for _, queue := range file.Unserved() {
				cmd.PrintErrf("warning: no agent in the file can serve queue %q\n", queue)
			}
			for _, queue := range file.StrayTiers() {
				cmd.PrintErrf("warning: an agent has a tier in queue %q, which is not in the file\n", queue)
			}
			tenant := ""
			if file.Tenant != "" {
				tenant = " for tenant " + file.Tenant
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %s, %s and %s%s\n", args[0],
				counted(len(file.Queues), "queue"), counted(len(file.Numbers), "number"), counted(len(file.Agents), "agent"), tenant)
			return err
		},
	}
}

func applyCommand() *cobra.Command {
	var server remote
	var options client.ApplyOptions
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Load a configuration file into a running Holdfast",
		Args:  orUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Reading it here first finds a fault without a server, or a token.
			_, text, err := config.Read(args[0])
			if err != nil {
				return err
			}
			options.Name = args[0]
			return server.call(cmd.Context(), func(ctx context.Context, c *client.Client) error {
				result, err := c.Apply(ctx, text, options)
				if refusal, ok := errors.AsType[*client.Error](err); ok && len(refusal.Differences) > 0 {
					return conflictError(refusal.Differences)
				}
				if err != nil {
					return err
				}
				summary := "applied " + counted(len(result.Differences), "change") + " to tenant " + result.Tenant
				if len(result.Differences) == 0 {
					summary = "nothing to change in tenant " + result.Tenant
				} else if !result.Applied {
					summary = "dry run: would have " + summary
				}
				_, err = fmt.Fprintln(cmd.OutOrStdout(), listDifferences(result.Differences)+summary)
				return err
			})
		},
	}
	server.bind(cmd.Flags())
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "only print what would change")
	cmd.Flags().BoolVar(&options.Force, "force", false, "let the file win over edits made through the API")
	return cmd
}

func exportCommand() *cobra.Command {
	var server remote
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print the live configuration",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return server.call(cmd.Context(), func(ctx context.Context, c *client.Client) error {
				text, err := c.Export(ctx)
				if err == nil {
					_, err = cmd.OutOrStdout().Write(text)
				}
				return err
			})
		},
	}
	server.bind(cmd.Flags())
	return cmd
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func listDifferences(differences []routing.Difference) string {
	var lines strings.Builder
	for _, d := range differences {
		fmt.Fprintf(&lines, "%-8s %-6s %s\n", d.Action, d.Kind, d.Name)
	}
	return lines.String()
}

func conflictError(differences []routing.Difference) error {
	return fmt.Errorf("nothing was applied: each conflict was changed both in the file and through the API, or needs something that the other removed\n%s"+
		"To keep the API's edits, copy them into the file from `holdfast export`. To let the file win, add --force; what only the API added must first stop naming anything that the file removes",
		listDifferences(differences))
}

// A remote holds the flags that say how to reach a running Holdfast.
type remote struct{ url, token, dataDir, tenant, trusted string }

func (r *remote) bind(flags *pflag.FlagSet) {
	flags.StringVar(&r.url, "url", "", "where the API is served (default: this machine's HOLDFAST_HTTP_LISTEN, or port 8080)")
	flags.StringVar(&r.trusted, "tls-cert", "", "the server's certificate, or its authority's, to trust besides the system's")
	flags.StringVar(&r.token, "admin-token", "", "an API token; prefer HOLDFAST_ADMIN_TOKEN (default: the data folder's)")
	flags.StringVar(&r.dataDir, "data-dir", "holdfast-data", "the folder that holds a generated admin token")
	flags.StringVar(&r.tenant, "tenant", "", "the tenant (default: the one that the file or the token names, or default)")
}

// listenerURL returns how this machine reaches a server that listens at an address.
func listenerURL(listen string) string {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		port = "8080"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}).String()
}

func (r *remote) secret() (string, error) {
	if r.token != "" {
		return strings.TrimSpace(r.token), nil
	}
	saved, err := os.ReadFile(filepath.Join(r.dataDir, tokenFile))
	if err != nil {
		return "", fmt.Errorf("no token: set HOLDFAST_ADMIN_TOKEN, or give the server's --data-dir: %w", err)
	}
	return strings.TrimSpace(string(saved)), nil
}

// call runs one exchange with the server, and adds to an error the flag that may mend it.
func (r *remote) call(ctx context.Context, exchange func(context.Context, *client.Client) error) error {
	target := r.url
	if target == "" {
		if target = listenerURL(os.Getenv("HOLDFAST_HTTP_LISTEN")); r.trusted != "" {
			target = strings.Replace(target, "http", "https", 1)
		}
	}
	if address, err := url.Parse(target); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("--url must look like http://HOST:PORT or https://HOST:PORT")
	}
	secret, err := r.secret()
	if err != nil {
		return err
	}
	transport, err := trusting(r.trusted, r.url == "")
	if err != nil {
		return fmt.Errorf("--tls-cert: %w", err)
	}
	defer transport.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	err = exchange(ctx, &client.Client{URL: target, Token: secret, Tenant: r.tenant, HTTP: &http.Client{Transport: transport}})
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w: give --tls-cert, or a --url with the certificate's name", err)
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == http.StatusUnauthorized {
		return fmt.Errorf("%w: set HOLDFAST_ADMIN_TOKEN, or give the server's --data-dir", err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("%w: start `holdfast serve`, or give its address with --url", failure)
	}
	return err
}
