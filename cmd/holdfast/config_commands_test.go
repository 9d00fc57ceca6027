package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"holdfast/api/apitest"
	"holdfast/routing"
)

func runConfigCommand(t *testing.T, cmd *cobra.Command, args ...string) (string, error) {
	var out bytes.Buffer
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(args)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func fileWithEndpoint(t *testing.T, endpoint string) string {
	path := filepath.Join(t.TempDir(), "site.yaml")
	text := "queues: [{name: sales}, {name: french, skills: {fr: 1}}]\nagents: [{id: a, endpoint: " + endpoint + "}]"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestCheckSummarisesAFileOrNamesItsFault(t *testing.T) {
	path := fileWithEndpoint(t, "user/1")
	out, err := runConfigCommand(t, checkCommand(), path)
	require.NoError(t, err)
	require.Equal(t, "warning: no agent in the file can serve queue \"french\"\n"+path+" is valid: 2 queues, 0 numbers and 1 agent\n", out)

	_, err = runConfigCommand(t, checkCommand(), fileWithEndpoint(t, "1001"))
	require.ErrorContains(t, err, "site.yaml:2:28: endpoint")
}

func TestApplyPrintsChangesAndExplainsConflicts(t *testing.T) {
	server, dataDir := apitest.Start(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dataDir, tokenFile), []byte(apitest.AdminSecret+"\n"), 0o600))
	run := func(cmd *cobra.Command, args ...string) (string, error) {
		return runConfigCommand(t, cmd, append(args, "--url", server.URL, "--data-dir", dataDir)...)
	}
	prints := func(want string, cmd *cobra.Command, args ...string) {
		t.Helper()
		out, err := run(cmd, args...)
		require.NoError(t, err)
		require.Contains(t, out, want)
	}
	first, second := fileWithEndpoint(t, "user/1"), fileWithEndpoint(t, "user/2")
	prints("add      agent  a\ndry run: would have applied 3 changes", applyCommand(), first, "--dry-run")
	prints("\napplied 3 changes to tenant default", applyCommand(), first)
	prints("nothing to change", applyCommand(), first)
	prints("applied 3 changes to tenant acme", applyCommand(), first, "--tenant", "acme")

	_, err := server.Admin.PutAgent(t.Context(), routing.Profile{ID: "a", Endpoint: "user/api"})
	require.NoError(t, err)
	_, err = run(applyCommand(), second)
	require.ErrorContains(t, err, "conflict agent  a\n")
	require.ErrorContains(t, err, "--force")
	prints("user/api", exportCommand())
	prints("change   agent  a", applyCommand(), second, "--force")

	_, err = run(exportCommand(), "--admin-token", "wrong")
	require.ErrorContains(t, err, "HOLDFAST_ADMIN_TOKEN")
}

func TestTheDefaultURLFollowsTheListener(t *testing.T) {
	for listen, want := range map[string]string{
		"": "http://127.0.0.1:8080", ":9000": "http://127.0.0.1:9000", "0.0.0.0:9000": "http://127.0.0.1:9000",
		"[::]:9000": "http://127.0.0.1:9000", "[::1]:9000": "http://[::1]:9000", "localhost:9000": "http://localhost:9000",
	} {
		require.Equal(t, want, listenerURL(listen))
	}
}
