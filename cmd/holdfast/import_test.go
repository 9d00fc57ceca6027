package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const importSamples = "../../internal/importer/testdata/"

// runImport saves standard output in a file, as a user would.
func runImport(t *testing.T, args ...string) (path, notes string, err error) {
	var out, errOut bytes.Buffer
	cmd := importCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetOut(&out)
	cmd.SetErr(&errOut)
	cmd.SetArgs(args)
	if err = cmd.ExecuteContext(t.Context()); err != nil {
		require.Empty(t, out.String())
	}
	path = filepath.Join(t.TempDir(), "site.yaml")
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o600))
	return path, errOut.String(), err
}

func TestAnImportedSiteAndRosterPassCheck(t *testing.T) {
	site, notes, err := runImport(t, "callcenter", importSamples+"conf/autoload_configs/callcenter.conf.xml", "--var", "domain=a,b=c")
	require.NoError(t, err)
	require.Contains(t, notes, "refunds.xml:5: moh-sound is left out")
	staffed, _, err := runImport(t, "agents", importSamples+"roster.csv", "--into", site)
	require.NoError(t, err)

	out, err := runConfigCommand(t, checkCommand(), staffed)
	require.NoError(t, err)
	require.Equal(t, staffed+" is valid: 2 queues, 0 numbers and 5 agents\n", out)
}

func TestAnImportThatFailsPrintsNoConfiguration(t *testing.T) {
	for cause, args := range map[string][]string{
		"must be NAME=VALUE": {"callcenter", importSamples + "lists.txt", "--var", "domain"},
		"define no queue":    {"callcenter", importSamples + "conf/vars.xml"},
		"no row names":       {"agents", importSamples + "conf/vars.xml"},
		"unknown command":    {"agent", importSamples + "roster.csv"},
	} {
		_, _, err := runImport(t, args...)
		require.ErrorContains(t, err, cause)
	}
}
