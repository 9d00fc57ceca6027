//go:build real

package loadtest

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
)

func TestTheSwitchTakesAnyPasswordAndOnlyListedCallers(t *testing.T) {
	t.Parallel()
	sw := testswitch.Real(t).Deploy(testswitch.Deployment{
		Source: deploy("freeswitch"), Password: `p&<"'>$${x} é%41\n/>`, Env: []string{"FS_SIP_ALLOW=127.0.0.1/32," + trunkIP + "/32"},
	})
	invite := request{method: "INVITE", uri: "sip:5000@" + sw.SIP(), user: "caller"}
	require.Equal(t, 403, newPeer(t, strangerIP).ask(sw.SIP(), invite).status())
	require.Equal(t, 404, newPeer(t, trunkIP).ask(sw.SIP(), invite).status(), "admitted, to an empty dialplan")
}

func TestASwitchWithNoPasswordGetsARandomOne(t *testing.T) {
	t.Parallel()
	// The test needs a password to get in, so a second copy of the variables shows what an empty one becomes.
	vars, err := os.ReadFile(deploy("freeswitch/vars.xml"))
	require.NoError(t, err)
	sw := testswitch.Real(t).Deploy(testswitch.Deployment{Source: deploy("freeswitch"), Env: []string{"EMPTY="}, Files: map[string]string{
		"dialplan/vars.xml": strings.NewReplacer("printenv FS_ESL_PASSWORD", "printenv EMPTY", "esl_password=", "unset_password=").Replace(string(vars)),
	}})
	require.Regexp(t, `^( [0-9a-f]{2}){16}$`, testswitch.Ask(t, sw, "global_getvar unset_password"))
}
