//go:build real

package transcript_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/internal/testbrowser"
	"holdfast/internal/transcript"
)

func TestTheReportStandsAloneInABrowser(t *testing.T) {
	r, err := transcript.Analyze(t.Context(), transcript.Job{Path: "testdata/chats.csv"})
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		assert.Equal(t, "/", req.URL.Path)
		assert.NoError(t, r.WriteHTML(w))
	}))
	t.Cleanup(server.Close)
	b := testbrowser.Open(t, server.URL, testbrowser.English)
	b.Region("Agents").Row("agent-1002").Shows("180 s")
	b.Region("Conversations").Shows("<b>Refund</b> it to [card]", "unanswered")
	b.Look("analysis")
}
