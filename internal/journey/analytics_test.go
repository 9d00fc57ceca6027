//go:build real

package journey

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

const (
	// patientAnalytics raises no alert for a slow test.
	patientAnalytics = "analytics: {unanswered: 1h}\n"
	angryMessage     = "This is ridiculous, I am furious! Refund my card 4111 1111 1111 1111 <b>now</b>"
	angryMasked      = "This is ridiculous, I am furious! Refund my card [card] <b>now</b>"
)

// accepted opens a chat, and has the agent for refunds take it.
func (s *shop) accepted(customer, text string) api.Chat {
	s.Helper()
	chat := s.write(customer, text)
	s.hub.Await("the chat is accepted", func() error {
		_, err := s.hub.API.AcceptChat(s.Context(), chat.ID)
		return err
	})
	return chat
}

func TestAnAngryMessageRaisesAnAlertThatOpensItsConversation(t *testing.T) {
	s := newHelpDesk(t, patientAnalytics)
	b := s.as("supervisor")
	b.Link("Quality").Click()
	b.Shows("No open alerts")
	b.Look("quality-calm")

	chat := s.accepted("customer-1", "Where is my refund?")
	s.say(chat, routing.FromAgent, "Hello, let me look.")
	sent := time.Now()
	s.say(chat, routing.FromCustomer, angryMessage)
	alerts := b.Role("list", "Alerts")
	alerts.Shows("Angry customer", "refunds · agent-1001", angryMasked)
	t.Logf("the alert was on the screen %v after its message was sent", time.Since(sent).Round(time.Millisecond))
	b.Region("The last hour").Shows("Angry messages 1")
	b.Look("quality")

	b.Link(angryMasked).Click()
	log := b.Dialog().Role("log", "")
	log.Shows("Where is my refund?", "Hello, let me look.", "Courteous", angryMasked, "Angry customer")
	require.NotContains(t, testbrowser.Eval[string](b.Element, "(page) => page.outerHTML"), "4111 1111")
	s.say(chat, routing.FromAgent, "That is not my problem.")
	log.Shows("That is not my problem.", "Forbidden phrase")
	b.Look("conversation")
	b.Reload()
	log.Shows(angryMasked)
	b.Press(kb.Escape)
	b.Dialog().Gone()

	alerts.Shows("Forbidden phrase")
	testbrowser.Eval[any](alerts, `(list) => [...list.children].find((li) => li.innerText.includes("Angry")).querySelector("button").click()`)
	alerts.Lacks("Angry customer")
	b.Button("All alerts").Click()
	alerts.Shows("Angry customer", "Acknowledged by", "Forbidden phrase")
	b.Button("Conversations").Click()
	b.Row("agent-1001").Shows("In progress", "refund", "Angry customer", "Forbidden phrase")

	b.Link("Topics").Click()
	b.Region("Hot topics").Row("refund").Shows("refund 2")
	b.Region("Example messages").Shows("Where is my refund?", angryMasked)
	b.Look("topics")
	b.Link("Reception").Click()
	b.Region("By agent").Row("agent-1001").Shows("Chatting")
	b.Look("reception")
	b.Go("#/scorecards?period=week")
	b.Row("agent-1001").Shows("agent-1001 50 1") // The mean of a courteous message and a forbidden one.
	b.Look("scorecards")
	b.Link("agent-1001").Click()
	b.Region("Rules met").Shows("Courteous 1", "Forbidden phrase 1")
	b.Look("scorecard")

	// A server that is gone does not pass for a calm floor.
	b.Tolerate("net::ERR_|status of 503")
	b.Link("Quality").Click()
	alerts.Shows("Forbidden phrase")
	s.hub.Kill()
	b.Shows("This could not be loaded")
	s.hub.Start()
	alerts.Shows("Forbidden phrase")
}

func TestAnalyticsShowsEachRoleOnlyItsOwn(t *testing.T) {
	s := newHelpDesk(t, "analytics: {unanswered: 1s}\n")
	s.accepted("customer-1", angryMessage)

	watcher := s.signIn(user{Name: "wall", Role: "read_only"}, testbrowser.Chinese)
	watcher.Role("navigation", "").Lacks("分析规则")
	watcher.Link("实时质检").Click()
	alerts := watcher.Role("list", "告警")
	alerts.Shows("客户愤怒", "超时未回复", "已等待")
	alerts.Lacks("furious", "标为已处理")
	testbrowser.Eval[any](alerts, `(list) => list.querySelector("a").click()`)
	watcher.Dialog().Shows("无权查看消息内容")
	watcher.Dialog().Lacks("furious")
	watcher.Go("#/topics")
	watcher.Shows("退款", "班长可以查看消息示例")

	other := s.signIn(user{Name: "lead", Role: "supervisor", Queues: []string{"orders"}}, testbrowser.English)
	other.Role("navigation", "").Lacks("Analytics rules")
	for page, text := range map[string]string{
		"quality": "No open alerts", "topics": "No topics in this period", "reception": "No agent has done anything", "scorecards": "No agent did anything",
	} {
		other.Go("#/" + page)
		other.Role("main", "").Shows(text)
		other.Role("main", "").Lacks("refund")
		other.Look(page + "-empty")
	}
}

func TestARuleIsMendedAndTriedBeforeItIsSaved(t *testing.T) {
	s := newHelpDesk(t, patientAnalytics)
	chat := s.accepted("customer-1", "My lawyer will write to you")
	b := s.as("admin")
	b.Link("Quality").Click()
	b.Button("Conversations").Click()
	b.Row("agent-1001").Await() // Analytics has the message.

	b.Link("Analytics rules").Click()
	b.Button("Add a rule").Click()
	form := b.Dialog()
	form.Field("Name").Fill("legal")
	form.Field("Condition").Fill(`text contains "律师" or txet contains "lawyer"`)
	form.Shows("Line 1, column 23: unknown name txet")
	require.Equal(t, "txet contains", testbrowser.Eval[string](form, `(form) => { const mark = form.querySelector("mark"); return (mark.textContent + mark.nextSibling.data).slice(0, 13) }`))
	form.Button("Save").Click()
	form.Shows("Mend the marked faults first")
	b.Look("rule-fault")

	form.Field("Condition").Fill(`text contains "lawyer"`)
	form.Field("Raises an alert").Click()
	form.Lacks("unknown name")
	form.Button("Try on history").Click()
	form.Region("Trial").Shows("Events tried 1", "Would meet it 1 (100.0%)", "My lawyer will write to you")
	b.Look("rule-trial")
	form.Button("Save").Click()
	form.Gone()
	b.Row("legal").Shows("Raises an alert")

	// A built-in rule is replaced by a copy, and comes back once that is removed.
	b.Button("Edit courteous").Click()
	form.Field("Turned off").Click()
	form.Button("Save").Click()
	b.Row("courteous").Shows("Built in, changed", "Turned off")
	b.Look("rules")
	b.Button("Edit courteous").Click()
	form.Button("Remove").Click()
	b.Role("dialog", "Remove courteous?").Button("Remove").Click()
	b.Row("courteous").Shows("Quality +20")

	s.say(chat, routing.FromCustomer, "I have called the lawyer")
	b.Link("Quality").Click()
	b.Role("list", "Alerts").Shows("legal")
	b.Link("I have called the lawyer").Click()
	b.Dialog().Role("log", "").Shows("I have called the lawyer")
	testbrowser.Eval[any](b.Dialog(), `(dialog) => dialog.querySelector(".said:last-child a").click()`)
	b.Region("Finding").Shows("I have called the lawyer", "chat.message")
	b.Region("Samples").Shows("legal 1", "messages 1")
	b.Look("trace")
	b.Tolerate("status of 404")
	b.Field("Event id").Fill("no such event")
	b.Shows("This id produced nothing")

	b.Button("Dead letters").Click()
	b.Shows("No record has been refused")
	_, err := s.hub.API.ImportRecords(t.Context(), []byte(`{"type": "order", "id": "7", "time": "soon", "customer": "customer-1", "amount": 5}`))
	require.NoError(t, err)
	b.Row("A batch").Shows("time must have a zone")
	b.Look("dead-letters")
}

func TestAnalyticsSaysWhenItIsOffOrNotRunning(t *testing.T) {
	t.Parallel()
	redis := testserver.StartRedis(t)
	for says, flags := range map[string][]string{
		"Analytics is off":                   {"--redis", redis.URL},
		"No process with the analytics role": {"--redis", redis.URL, "--database", fmt.Sprintf("sqlite:%s/history.db", t.TempDir())},
	} {
		c := &centre{T: t, hub: testcluster.New(t, "holdfast", append(flags, "--roles", "worker,api")...)}
		c.hub.WithConfig(helpDeskSetup)
		c.hub.Start()
		b := c.signIn(user{Name: fmt.Sprint("admin-", len(flags)), Role: "admin"}, testbrowser.English)
		b.Tolerate("status of 503")
		for _, page := range []string{"Quality", "Topics", "Reception", "Scorecards", "Analytics rules"} {
			b.Link(page).Click()
			b.Role("heading", page).Await()
			b.Shows(says)
		}
		b.Look(fmt.Sprint("analytics-off-", len(flags)))
	}
}
