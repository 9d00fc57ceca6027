//go:build real

package journey

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testbrowser"
	"holdfast/plugin"
	"holdfast/routing"
)

const workbenchSetup = `
departments: [{name: finance}, {name: warehouse}]
x-secret: &secret whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=
plugins:
  - {name: parcels, title: Parcels, url: "%[1]s", secret: *secret, timeout: 20s}
  - {name: orders, title: Orders, url: "%[1]s", secret: *secret, timeout: 20s, actions: [remind]}
`

// servePlugins answers for orders at once, and never for parcels. It counts the actions.
func servePlugins(t *testing.T) (url string, actions *atomic.Int32) {
	actions = &atomic.Int32{}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked plugin.Request
		switch err := json.NewDecoder(r.Body).Decode(&asked); {
		case err != nil || asked.Plugin == "parcels":
			<-t.Context().Done()
		case asked.Action != "":
			actions.Add(1)
			_, _ = fmt.Fprintf(w, `{"message": "Reminded about %s."}`, asked.Value)
		default:
			_, _ = fmt.Fprintf(w, `{"cards": [{"title": "<i>Order</i> 48213", "fields": [{"label": "Buyer", "value": %q}, {"label": "Total", "value": "$24.90"}],
				"actions": [{"action": "remind", "label": "Send a reminder", "value": "48213", "confirm": "They get a text."}]}]}`, asked.Contact.Customer)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL, actions
}

func TestWhatASupervisorWritesHelpsAnAgentWhoRaisesATicket(t *testing.T) {
	site, actions := servePlugins(t)
	s := newHelpDesk(t, fmt.Sprintf(workbenchSetup, site), "--webhook-allow", "127.0.0.1")
	const answer, greeting = "We refund your card within five working days.", "Hello, and thank you for writing."

	boss := s.as("supervisor")
	boss.Link("Knowledge").Click()
	boss.Shows("No articles yet")
	boss.Button("Add an article").Click()
	boss.Dialog().Field("Title").Fill("How long a refund takes")
	boss.Dialog().Field("Text").Fill(answer)
	boss.Dialog().Field("Ways that customers ask").Fill("When do I get my money back?")
	boss.Dialog().Field("Customers may see it: the bot answers with it, and agents can insert it").Click()
	boss.Look("knowledge-edit")
	boss.Dialog().Button("Save").Click()
	boss.Row("How long a refund takes").Shows(answer, "Customers")
	boss.Look("knowledge")
	boss.Button("Canned replies").Click()
	boss.Button("Add a canned reply").Click()
	boss.Dialog().Field("Title").Fill("Greeting")
	boss.Dialog().Field("Text").Fill("Hello")
	boss.Dialog().Button("Save").Click()
	boss.Button("Edit Greeting").Click()
	boss.Dialog().Field("Text").Fill(greeting)
	boss.Dialog().Button("Save").Click()
	boss.Row("Greeting").Shows(greeting)

	b := s.desk(s.refunder, testbrowser.English)
	b.Tolerate(`status of 504 .*/cards/parcels`)
	const question = "When will I get my money back?"
	chat := s.write("customer-1", question)
	b.Button("Accept").Click()
	b.Field("Message").Fill("/gree")
	b.Region("Chats").Shows(greeting)
	b.Region("Orders").Shows("<i>Order</i> 48213", "customer-1")
	b.Button("Insert How long a refund takes").Await()
	b.Look("desk-workbench")
	b.Press(kb.Enter)
	b.Until("the reply is the draft", func() error { return expect(b.Field("Message").Value() == greeting, "not") })
	b.Button("Insert How long a refund takes").Click()
	b.Button("Send").Click()
	s.transcriptIs(chat, question, greeting+"\n"+answer)

	b.Button("Send a reminder").Click()
	b.Dialog().Button("Send a reminder").Click()
	b.Region("Orders").Shows("Reminded about 48213.")
	require.EqualValues(t, 1, actions.Load())

	b.Button("Raise a ticket").Click()
	b.Dialog().Field("Subject").Fill("Refund is late")
	b.Dialog().Field("Department").Choose("finance")
	b.Dialog().Field("Description").Fill("Returned two weeks ago.")
	b.Dialog().Button("Raise").Click()
	b.Region("Tickets").Shows("Refund is late", "Open", "finance")

	boss.Link("Tickets").Click()
	boss.Row("Refund is late").Shows("customer-1")
	boss.Look("tickets")
	boss.Link("Refund is late").Click()
	boss.Field("Comment").Fill("Paid today.")
	boss.Button("Add the comment").Click()
	boss.Region("Comments").Role("listitem", "").Shows("supervisor-1", "Paid today.")
	boss.Field("Status").Choose("Solved")
	boss.Button("Save").Click()
	boss.Region("Summary").Shows("Solved", "Returned two weeks ago.")
	boss.Look("ticket")
}

func TestAChatShowsOnTheFloorAndThenInHistoryAndReports(t *testing.T) {
	s := newHelpDesk(t, "")
	chat := s.write("customer-1", "Where is my refund?")
	s.chatIs(chat, func(c api.Chat) bool { return c.State == routing.Ringing })
	_, err := s.hub.API.AcceptChat(t.Context(), chat.ID)
	require.NoError(t, err)

	b := s.as("supervisor")
	b.Region("Now and today").Shows("Chats 1 open, and 0 waiting")
	b.Link("Agents").Click()
	b.Row(s.refunder.id).Shows("Chatting", "1 / 2")
	b.Link("Callers").Click()
	b.Button("Read the chat of customer-1").Click()
	logIs(b, "Where is my refund?")
	s.say(chat, routing.FromAgent, "It was paid today.")
	logIs(b, "Where is my refund?", "It was paid today.")
	b.Look("callers-reading")
	_, err = s.hub.API.RateChat(t.Context(), chat.ID, 4, "Quick and clear.")
	require.NoError(t, err)
	_, err = s.hub.API.CloseChat(t.Context(), chat.ID)
	require.NoError(t, err)
	b.Dialog().Shows("The chat has ended")
	b.Press(kb.Escape)
	s.recorded(chat.Key)

	b.Go("#/history?number=customer-1")
	b.Row("customer-1").Role("link", "").Click()
	logIs(b, "Where is my refund?", "It was paid today.")
	b.Region("Summary").Shows("4 out of 5", "Quick and clear.")
	b.Look("history-chat")
	b.Go("#/reports?period=week")
	b.Field("Calls or chats").Choose("Chats")
	b.Region("Totals").Shows("Answered 1", "First reply", "Rating 4")
	b.Look("reports-chats")

	desk := s.desk(s.refunder, testbrowser.English)
	s.write("customer-1", "One more thing.")
	desk.Button("Accept").Click()
	desk.Region("Customer's history").Role("button", "").Click()
	desk.Dialog().Shows("It was paid today.")
}
