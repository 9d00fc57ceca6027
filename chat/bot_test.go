package chat_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api/client"
	"holdfast/knowledge"
	"holdfast/routing"
)

func (n node) amend(old, next string) {
	must(n.server.Admin.Apply(n.t.Context(), []byte(strings.Replace(siteFile, old, next, 1)), client.ApplyOptions{}))
}

func withBot(t *testing.T) node {
	n := newNode(t)
	n.amend("ring_timeout: 5m", "bot: {greeting: Ask.}")
	for _, a := range []knowledge.Article{
		{ID: "1", Title: "Refunds", Body: "Five days.", Public: true},
		{ID: "2", Title: "开具发票", Body: "在订单页申请。", Public: true},
		{ID: "3", Title: "Discount codes", Body: "Staff only."},
	} {
		require.NoError(t, n.tenant.Transact(t.Context(), func(tx *acd.Tx) error { return knowledge.Articles.Put(tx, a.ID, a) }))
	}
	return n
}

func TestTheBotAnswersUntilItIsAskedNotToIsUnsureOrWouldRepeatItself(t *testing.T) {
	const english, chinese = "I am passing you to an agent.", "正在为您转接人工客服。"
	n := withBot(t)
	other := n.peer()
	for _, turns := range [][]string{
		{"Hi there!", "Ask.", "When am I refunded?", "Five days.", "请问怎么开发票", "在订单页申请。", "refund please", english},
		{"I want to talk to a person about refunds", english},
		{"发票问题转人工", chinese},
		{"discount codes", english},
		{"Do you refund giraffe insurance premiums?", english},
		{"hello", "Ask.", "hello?", english},
		{"谢谢", "如有其他问题请继续提问，或回复“人工”转接人工服务。", "长颈鹿", chinese},
	} {
		id := n.open()
		for i := 0; i < len(turns); i += 2 {
			require.Equal(t, routing.InMenu, n.read(id).Phase, turns)
			other.say(id, turns[i])
			n.say(id, turns[i]) // Sent twice, it is answered once.
		}
		n.say(id, "refunds")
		require.Equal(t, append(turns, "refunds"), texts(n.read(id).Messages))
		require.Equal(t, routing.Waiting, n.read(id).Phase, turns)
	}
}

func TestAQuestionAndItsAnswerShareACommit(t *testing.T) {
	n := withBot(t)
	id := n.open()
	before := must(n.cluster.Store.Head(t.Context(), acd.DefaultTenant))
	n.say(id, "refund")
	require.Equal(t, before.Seq+1, must(n.cluster.Store.Head(t.Context(), acd.DefaultTenant)).Seq)
	require.Equal(t, routing.FromBot, n.read(id).Messages[1].From)

	n.amend("", "") // A bot that is switched off hands its chats over.
	n.say(id, "发票")
	require.Equal(t, routing.Waiting, n.read(id).Phase)
}

func TestAChatTakesItsClassFromTheLookupUnlessThatIsLate(t *testing.T) {
	n := newNode(t)
	crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
		_, _ = fmt.Fprint(w, `{"class": "vip"}`)
	}))
	defer crm.Close()
	for _, c := range []struct{ customer, timeout, class string }{{"c-1", "1m", "vip"}, {"", "1m", routing.NewCustomer}, {"slow", "10ms", routing.NewCustomer}} {
		n.amend("site: {", fmt.Sprintf(`site: {lookup: {url: "%s/{number}", timeout: %s}, `, crm.URL, c.timeout))
		require.Equal(t, c.class, must(n.Open(t.Context(), n.tenant, routing.Opening{Customer: c.customer, To: routing.Destination{Queue: "sales"}})).Class)
	}
}
