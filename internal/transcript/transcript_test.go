package transcript_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/pipeline"
	"holdfast/internal/testserver"
	"holdfast/internal/transcript"
	"holdfast/routing"
)

func analyze(t *testing.T, content string, job transcript.Job) (*transcript.Report, error) {
	job.Path = filepath.Join(t.TempDir(), "chats")
	require.NoError(t, os.WriteFile(job.Path, []byte(content), 0o600))
	return transcript.Analyze(t.Context(), job)
}

func TestAReportSumsUpTopicsAlertsAndReplies(t *testing.T) {
	var progress []int
	r, err := transcript.Analyze(t.Context(), transcript.Job{Path: "testdata/chats.csv", Progress: func(done, total int) { progress = []int{done, total} }})
	require.NoError(t, err)
	assert.Equal(t, []int{7, 7}, progress)
	assert.Equal(t, transcript.Sum{Count: 3, Total: 20 + 10 + 180}, r.All.Sums[finding.ReplySeconds])
	assert.Equal(t, []any{"refund", 2, "delivery", 1}, []any{r.Topics[0].Name, r.Topics[0].Count, r.Topics[1].Name, r.Topics[1].Count})
	worst := r.Conversations[0]
	assert.Equal(t, "c-2", worst.Name)
	assert.Equal(t, [][]string{{"angry", "unanswered"}, {"forbidden"}, nil}, [][]string{worst.Messages[0].Alerts, worst.Messages[1].Alerts, worst.Messages[2].Alerts})

	var page strings.Builder
	require.NoError(t, r.WriteHTML(&page))
	assert.Contains(t, page.String(), "&lt;b&gt;Refund&lt;/b&gt; it to [card]")
	assert.NotRegexp(t, "4111|555|<b>Refund", page.String())
}

func TestARecordGivesTheFindingThatItWouldLive(t *testing.T) {
	const record = `{"type": "message", "id": 7, "time": "2026-01-02T20:00:00+08:00", "conversation": "c-9", "customer": "4711", "queue": "q", "agent": "a", "from": "customer", "text": "Awful widget"}`
	settings := routing.Analytics{Topics: map[string][]string{"widgets": {"widget"}}}
	live, err := pipeline.New(pipeline.Options{Settings: pipeline.Fixed(settings)}).Record(t.Context(), []byte(record), pipeline.Arrival{})
	require.NoError(t, err)
	r, err := analyze(t, record+"\n"+record, transcript.Job{Settings: settings})
	require.NoError(t, err)
	assert.Equal(t, []*finding.Finding{live}, r.Findings)
	assert.Equal(t, "widgets", live.Topic)
}

func TestEveryLayoutGivesTheSameConversation(t *testing.T) {
	own := transcript.Options{Columns: map[string]string{"text": "Said", "from": "Who"}, Speakers: map[string]string{"Desk": "agent", "web": "customer"}, Dates: "dmy"}
	for _, c := range []struct {
		content string
		timed   bool
		options transcript.Options
	}{
		{content: "from,text\ncustomer,a refund\nsystem,joined\nagent,sorry"},
		{content: "Chats\n\nDate;Time;Role;Message\n25.01.2026;9:00;Visitor;a refund\n25.01.2026;9:01;Agent 2;sorry\n", timed: true},
		{"Time,Who,Said\n01/02/2026 9:00,Web,a refund\n01/02/2026 9:01,desk,sorry", true, own},
		{content: "Transcript: chat 1\nCustomer: a refund\n\nAGENT: sorry\n"},
		{content: "[23:59:30] 客户：a refund\r\n[00:00:30] 客服：\r\nsorry", timed: true},
		{content: `{"id": "x", "turns": [{"role": "customer", "text": "a refund"}, {"role": "agent", "text": "sorry"}]}`},
		{content: `[{"convo_id": 1, "original": [["customer", "a refund"], ["action", "looked"], ["agent", "sorry"]]}]`},
		{content: `{"items": [{"from": "agent", "text": "sorry", "at": 1767355260}, {"from": "customer", "text": "a refund", "at": "2026-01-02T12:00:00Z"}]}`, timed: true},
	} {
		r, err := analyze(t, c.content, transcript.Job{Options: c.options})
		require.NoError(t, err, c.content)
		require.Len(t, r.Conversations, 1, c.content)
		var said []string
		for _, f := range r.Conversations[0].Messages {
			said = append(said, f.From+": "+f.Text)
		}
		assert.Equal(t, []string{"customer: a refund", "agent: sorry"}, said, c.content)
		assert.Equal(t, map[bool]transcript.Sum{true: {Count: 1, Total: 60}}[c.timed], r.All.Sums[finding.ReplySeconds], c.content)
	}
}

func TestAnOrderFollowsItsCustomersChatAndAnEndStopsAWait(t *testing.T) {
	at := func(minutes time.Duration) int64 { return 1767355200 + int64(minutes*60) }
	r, err := analyze(t, fmt.Sprintf(`{"type": "order", "id": 2, "time": %d, "customer": "k", "amount": 30}
		{"type": "order", "id": 1, "time": %d, "customer": "k", "amount": 5}
		{"conversation": "c", "time": %d, "customer": "k", "from": "agent", "agent": "a", "text": "hello"}
		{"conversation": "c", "time": %[3]d, "customer": "k", "from": "customer", "text": "bye"}
		{"conversation": "d", "time": %[3]d, "from": "customer", "text": "anyone?"}
		{"type": "end", "conversation": "c", "time": %d}`, at(20), at(0), at(10), at(11)), transcript.Job{})
	require.NoError(t, err)
	assert.Equal(t, transcript.Sum{Count: 1, Total: 30}, r.Agents[0].Sums[finding.SalesAfterChat])
	assert.Equal(t, transcript.Sum{Count: 1, Total: 30}, r.All.Sums[finding.RepeatPurchases])
	assert.Equal(t, []any{"d", 1, 1}, []any{r.Conversations[0].Name, r.Conversations[0].Alerts, r.All.Alerts})
}

func TestARefusedRecordHoldsUpNoOther(t *testing.T) {
	r, err := analyze(t, "from,text\ncustomer,\n,lost\nagent,hello", transcript.Job{})
	require.NoError(t, err)
	assert.Len(t, r.Findings, 1)
	var page strings.Builder
	require.NoError(t, r.WriteHTML(&page), "most figures have no sample")
	assert.Contains(t, page.String(), "row 2: text is missing")
	assert.Equal(t, []string{"row 2: text is missing", "row 3: from must be customer, agent or bot"}, r.Refused)
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	for content, cause := range map[string]string{
		"":                                  "this is no transcript",
		"from,text\n":                       "holds no messages",
		"from,text\nDesk,hi":                `--speaker "Desk=agent"`,
		"from,text\nagent,caf\xe9":          "row 2 is not readable text",
		"time,text\n01/02/2026 9:00,hi":     "--dates dmy or --dates mdy",
		"time,text\nsoon,hi":                `row 2: time "soon"`,
		"{\"text\": \"a\"}\n\n{\"text\": ]": "starts on line 3",
		`{"colour": "red"}`:                 "no record can be used; record 1: text is missing",
	} {
		_, err := analyze(t, content, transcript.Job{})
		assert.ErrorContains(t, err, cause)
	}
	_, err := analyze(t, "agent: hi", transcript.Job{Settings: routing.Analytics{TopicModel: "gone.model"}, Models: t.TempDir()})
	assert.ErrorContains(t, err, "gone.model does not exist")
}

func TestPublicChatsAreReadWhole(t *testing.T) {
	for name, conversations := range map[string]int{"text/jddc_dialogues.jsonl": 330, "text/abcd_sample.json": 3} {
		r, err := transcript.Analyze(t.Context(), transcript.Job{Path: testserver.PublicData(t, name)})
		require.NoError(t, err)
		assert.Len(t, r.Conversations, conversations)
		assert.Empty(t, r.Refused)
	}
}
