//go:build real

package journey

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/assist"
	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testmodel"
	"holdfast/routing"
)

const (
	lateRefund  = "My refund is two weeks late."
	gist        = "The customer's refund is late, and finance has yet to pay it."
	departments = "departments: [{name: warehouse}, {name: finance}]\n"
)

func newHelpedDesk(t *testing.T, flags ...string) (*shop, *testmodel.Server) {
	model := testmodel.Start(t)
	model.Script(writeUp)
	return newHelpDesk(t, departments, append(flags, "--model-url", model.URL, "--model-name", "mock-1")...), model
}

// writeUp answers each step of a summary or a ticket.
func writeUp(c *testmodel.Call) {
	switch {
	case strings.Contains(c.User, "a subject"):
		c.Answer("Late refund")
	case strings.Contains(c.User, "Which of the departments"):
		c.Answer("finance")
	default:
		c.Answer(gist)
	}
}

func TestAModelsDraftReachesTheCustomerOnlyOnceTheAgentApprovesIt(t *testing.T) {
	s, model := newHelpedDesk(t, "--model-timeout", "10m")
	const beginning, whole = "I am <b>sorry</b>.", "I am <b>sorry</b>. We will pay it today."
	goOn := make(chan struct{})
	model.Script(func(c *testmodel.Call) {
		if c.Say(beginning); c.Await(goOn) {
			c.Answer(strings.TrimPrefix(whole, beginning))
		}
	})
	b := s.desk(s.refunder, testbrowser.English)
	chat, draft := s.write("customer-1", lateRefund), b.Region("The model's draft")
	b.Button("Accept").Click()
	b.Button("Draft a reply").Click()
	draft.Shows(beginning, "The model is writing")
	draft.Lacks("Approve and send")
	b.Look("desk-draft-writing")
	b.Reload()
	draft.Shows(beginning)
	close(goOn)
	draft.Shows(whole, "Check it first")

	b.Field("Message").Fill("One moment.")
	b.Press(kb.Enter)
	s.transcriptIs(chat, lateRefund, "One moment.")
	s.say(chat, routing.FromCustomer, "Well?")
	draft.Shows("The customer has written since")
	b.Field("Message").Fill("Anything else?")
	b.Look("desk-draft")
	draft.Button("Approve and send").Click()
	s.transcriptIs(chat, lateRefund, "One moment.", "Well?", whole)
	draft.Gone()
	require.Equal(t, "Anything else?", b.Field("Message").Value())
	require.Len(t, model.Seen().Calls, 1, "the reload asked again")

	model.Script(func(c *testmodel.Call) { c.Answer("We will ring [phone].") })
	b.Button("Draft a reply").Click()
	draft.Shows("Fill in what stands in brackets")
	draft.Lacks("Approve and send")
	draft.Button("Edit").Click()
	b.Until("the draft is the agent's", func() error {
		text := b.Field("Message").Value()
		return expect(text == "Anything else?\nWe will ring [phone].", text)
	})

	model.Script(func(c *testmodel.Call) { c.Refuse(http.StatusUnauthorized, `{"error": {"message": "wrong key"}}`) })
	b.Button("Draft a reply").Click()
	draft.Shows("The model could not help")
	draft.Button("Discard").Click()
	draft.Gone()
	s.transcriptIs(chat, lateRefund, "One moment.", "Well?", whole)
}

func TestASummaryAndAProposedTicketAreMetered(t *testing.T) {
	s, model := newHelpedDesk(t, "--model-prompt-price", "2", "--model-completion-price", "8", "--model-daily-tokens", "5000")
	b := s.desk(s.refunder, testbrowser.English)
	chat, help := s.write("customer-1", lateRefund), b.Region("Model help")
	b.Button("Accept").Click()
	help.Button("Summarise").Click()
	help.Shows(gist)
	help.Button("Propose a ticket").Click()
	help.Shows("Late refund")
	b.Look("desk-help")
	help.Button("Review and raise").Click()
	b.Dialog().Field("Subject").Fill("Refund is late")
	require.Equal(t, "finance", b.Dialog().Field("Department").Value())
	require.Equal(t, gist, b.Dialog().Field("Description").Value())
	b.Dialog().Button("Raise").Click()
	b.Region("Tickets").Shows("Refund is late", "finance")
	help.Lacks("Review and raise")

	var jobs api.List[assist.Job]
	s.request("GET", "/v1/assist/jobs?kind=ticket", nil, &jobs)
	seen, boss := model.Seen(), s.as("supervisor")
	tokens := fmt.Sprint(seen.PromptTokens + seen.CompletionTokens)
	boss.Link("Model usage").Click()
	boss.Region("Today").Shows("of the daily 5,000")
	boss.Region("Spending").Row("Total").Shows(tokens, fmt.Sprint(float64(2*seen.PromptTokens+8*seen.CompletionTokens)/1e6))
	boss.Region("Jobs").Row(jobs.Items[0].TraceID).Shows("Ticket", "Succeeded", fmt.Sprint(jobs.Items[0].Usage.Tokens()))
	boss.Look("usage")

	_, err := s.hub.API.CloseChat(t.Context(), chat.ID)
	require.NoError(t, err)
	s.recorded(chat.Key)
	boss.Go("#/history?number=customer-1")
	boss.Row("customer-1").Role("link", "").Click()
	boss.Region("Model help").Shows(gist)
}

func TestACallIsSummarisedFromNotesInChinese(t *testing.T) {
	s, model := newHelpedDesk(t)
	model.Script(func(c *testmodel.Call) { c.Answer("客户的退款已逾期两周，尚未到账。") })
	b := s.desk(s.refunder, testbrowser.Chinese)
	leg, _ := s.dial(telephony.Party{Number: "5550100"}, "5000")
	s.takes(s.refunder, leg)
	b.Field("通话笔记").Fill("退款两周没到")
	b.Button("生成小结").Click()
	b.Region("模型助手").Shows("客户的退款已逾期两周")
	require.Contains(t, model.Seen().Calls[0].User, "退款两周没到")
	b.Look("desk-help-zh")

	boss := s.signIn(user{Name: "watcher-1", Role: "read_only"}, testbrowser.Chinese)
	boss.Link("模型用量").Click()
	boss.Region("用量明细").Row("小结").Await()
	boss.Look("usage-zh")
}

func TestNothingOfAModelShowsWhileItIsOff(t *testing.T) {
	s := newHelpDesk(t, departments)
	b := s.signIn(user{Name: "lead-1", Role: "supervisor", Agent: s.refunder.id}, testbrowser.English)
	b.Go("#/desk")
	s.write("customer-1", lateRefund)
	b.Button("Accept").Click()
	b.Shows("Canned replies", "Raise a ticket")
	b.Lacks("Draft a reply", "Model help", "Model usage")
}
