package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/history"
	"holdfast/api"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// ask sends "METHOD /path" as the admin. Any status but 200 is an error.
func ask(h *testcluster.Holdfast, route, body string) ([]byte, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, h.API.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + testcluster.Token}, "Content-Type": {"application/json"}}
	response, err := h.API.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, text)
	}
	return text, errors.Join(err, response.Body.Close())
}

// awaitAnswer waits for an answer that meets a test. The period is wide, since a test may run over midnight.
func awaitAnswer[T any](c *centre, h *testcluster.Holdfast, path string, met func(T) bool) (found T) {
	c.Helper()
	now := time.Now().UTC()
	testserver.Until(c, path, func() error {
		var answer T
		text, err := ask(h, "GET "+path+"?from="+now.AddDate(0, 0, -1).Format(time.DateOnly)+"&to="+now.AddDate(0, 0, 1).Format(time.DateOnly), "")
		if err == nil {
			err = json.Unmarshal(text, &answer)
		}
		if found = answer; err == nil && !met(answer) {
			err = fmt.Errorf("it is %s", text)
		}
		return err
	})
	return found
}

// reports waits until a process reports this many conversations and abandoned calls.
func (c *centre) reports(h *testcluster.Holdfast, handled, abandoned int) history.QueueReport {
	c.Helper()
	return awaitAnswer(c, h, "/v1/reports/queues", func(r history.QueueReport) bool {
		return r.Total.Handled == handled && r.Total.Abandoned == abandoned && r.Total.Offered == handled+abandoned
	})
}

func TestPlainServeKeepsHistoryAndPlaysItsRecordings(t *testing.T) {
	each(t, func(c *centre) {
		folder := c.TempDir()
		c.saveConfig(strings.Replace(c.config, "{name: refunds,", `{name: refunds, record: "`+folder+`/{caller}-{uuid}.wav",`, 1))
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.With("--recordings", folder).Start()
		quitter := c.hold("5000")
		quitter.Hangup()
		c.settles()
		a, from := c.staff("a"), c.dial("5000")
		talk := c.takes(a, from)
		live := c.contactIs(from, routing.Talking)
		talk.Hangup()
		c.settles(a)
		c.hub.Kill()
		c.hub.Start()

		require.Empty(c, c.reports(c.hub, 1, 1).Gaps)
		awaitAnswer(c, c.hub, "/v1/reports/unreturned", func(l api.List[history.UnreturnedCall]) bool {
			return len(l.Items) == 1 && l.Items[0].Caller == quitter.number
		})
		if strings.HasSuffix(c.Name(), "/simulated") { // It writes no files.
			require.NoError(c, os.WriteFile(live.Recording, []byte("RIFF"), 0o600))
		}
		sound, err := ask(c.hub, "GET /v1/history/contacts/"+url.PathEscape(live.Key)+"/recording", "")
		require.NoError(c, err)
		require.Equal(c, "RIFF", string(sound[:4]))
		_, err = ask(c.hub, "POST /v1/history/erasures", `{"number": "`+from.number+`"}`)
		require.NoError(c, err)
		require.NoFileExists(c, live.Recording)
		require.FileExists(c, filepath.Join(c.hub.Dir, "holdfast-data", "history.db"))
	})
}
