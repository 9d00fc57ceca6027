//go:build real && linux

package scenario

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestASwitchThatStallsInABridgeOrATransferUndoesNeither(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler")
	}
	library := filepath.Join(t.TempDir(), "linger.so")
	output, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, "testdata/linger.c", "-ldl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	c := newCentre(t, testswitch.Real(t))
	t.Setenv("LD_PRELOAD", library)
	c.startSwitch(testswitch.Options{}, c.hub.ESL)
	c.hub.Start()

	testswitch.HearsTone(c, c.dial("7000"), voicemailHz)
	a, from := c.staff("a"), c.dial("5000")
	c.takes(a, from).Hangup()
	c.settles(a)
	c.ended(routing.TimedOut, 1)
	c.ended(routing.Completed, 1)
}
