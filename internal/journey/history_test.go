//go:build real

package journey

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
)

func TestASupervisorFindsACallAndPlaysItAndTheAuditLogShowsThat(t *testing.T) {
	s := newShop(t)
	b := s.as("supervisor")
	b.Link("History").Click()
	b.Shows("No contacts yet")
	b.Look("history-empty")

	wanted, other := customer(11), customer(22)
	wanted.Name = "Warehouse 4"
	s.abandon(other, ordersNumber)
	s.ready(s.refunder)
	s.refund(wanted)
	b.Button("Refresh").Click()
	b.Row(other.Number).Shows("orders", "Abandoned")
	b.Row(wanted.Number).Shows(wanted.Name, "refunds", "agent-1001", "Answered", s.arrival(wanted).Format("15:04:05"))
	b.Look("history")

	b.Field("Outcome").Choose("Abandoned")
	b.Row(wanted.Number).Gone()
	b.Field("Number or customer id").Fill("555-0111")
	b.Shows("Nothing matches")
	b.Field("Outcome").Choose("Any outcome")
	b.Row(wanted.Number).Link("").Click()

	b.Region("Timeline").Shows("Joined refunds", "The ring of agent-1001 ended Busy", "agent-1001 answered", "Ended in refunds", "filed the call refunded")
	b.Region("Agents rung").Shows("agent-1001 refunds Busy", "agent-1001 refunds Answered")
	b.Button("Erase this customer").Gone()

	admin := s.as("admin")
	admin.Link("Audit log").Click()
	refreshUntil(admin, "admin-1 Admin Signed in") // So the log has all that came before.
	admin.Row("Played a recording").Gone()

	b.Button("Play").Click()
	testbrowser.Eval[any](b.Region("Recordings"), `(card) => { if (!(card.querySelector("audio").currentTime > 0)) throw Error("it is not playing") }`)
	b.Look("contact")
	b.Link("Back to the search").Click()
	require.Equal(t, "555-0111", b.Field("Number or customer id").Value())

	refreshUntil(admin, "Played a recording")
	admin.Look("audit")
	admin.Field("Action").Choose("Played a recording")
	admin.Row("admin-1 Admin Signed in").Gone()
	admin.Row("Played a recording").Shows("supervisor-1")
	admin.Link("Call with " + wanted.Number).Click()
	admin.Region("Timeline").Shows("agent-1001 answered")
}

// arrival is when a customer's latest contact arrived, in the site's time zone.
func (s *shop) arrival(from telephony.Party) time.Time {
	s.Helper()
	var past struct {
		Items []struct {
			ArrivedAt time.Time `json:"arrived_at"`
		}
	}
	s.request("GET", "/v1/history/contacts?number="+from.Number, nil, &past)
	zone, err := time.LoadLocation(shopZone)
	require.NoError(s, err)
	return past.Items[0].ArrivedAt.In(zone)
}

// refreshUntil is for what history has yet to record.
func refreshUntil(b *testbrowser.Browser, text string) {
	b.Until("a refresh shows "+text, func() error {
		b.Button("Refresh").Click()
		shown := b.Role("table", "").Text()
		return expect(strings.Contains(shown, text), shown)
	})
}

func TestARecordingIsFoundAndPlayedByKeyboardAlone(t *testing.T) {
	s := newShop(t)
	s.abandon(customer(22), ordersNumber)
	s.ready(s.refunder)
	s.refund(customer(11))
	b := s.as("supervisor")
	press := func(e testbrowser.Element, keys string) {
		t.Helper()
		e.TabTo()
		b.Press(keys)
	}
	press(b.Link("History"), kb.Enter)
	b.Row(customer(22).Number).Await()
	press(b.Field("Number or customer id"), "0111"+kb.Enter)
	b.Row(customer(22).Number).Gone()
	press(b.Row(customer(11).Number).Link(""), kb.Enter)
	press(b.Button("Play"), kb.Enter)
	testbrowser.Eval[any](b.Element, `() => { if (!(document.activeElement.currentTime > 0)) throw Error("the player is not both playing and in focus") }`)
}

func TestAnAdminErasesOneCustomer(t *testing.T) {
	s := newShop(t)
	s.ready(s.refunder)
	erased, kept := customer(1), customer(2)
	erased.Name = "Warehouse 4"
	erasedFile, keptFile := s.refund(erased), s.refund(kept)

	b := s.as("admin")
	b.Link("History").Click()
	b.Row(erased.Number).Link("").Click()
	b.Button("Erase this customer").Click()
	b.Button("Erase").Click()
	b.Field("I understand that this cannot be undone").Click()
	require.FileExists(t, erasedFile, "it was erased before the confirmation")
	b.Look("erase")
	b.Button("Erase").Click()
	b.Dialog().Shows("Contacts erased: 1. Recordings deleted: 1.")
	b.Button("Close").Click()

	b.Row("Erased customer").Shows("refunds", "Answered")
	b.Row(kept.Number).Await()
	b.Lacks(erased.Number, erased.Name)
	require.NoFileExists(t, erasedFile)
	require.FileExists(t, keptFile)
}

func TestAMissingRecordingOrContactIsExplained(t *testing.T) {
	s := newShop(t)
	s.ready(s.refunder)
	require.NoError(t, os.Remove(s.refund(customer(1))))
	b := s.as("supervisor")
	b.Tolerate(`status of 404 .*/v1/history/contacts/`)
	b.Link("History").Click()
	b.Row(customer(1).Number).Link("").Click()
	b.Button("Play").Click()
	b.Role("alert", "").Shows("--recordings")
	b.Go("#/history/no-such-key")
	b.Shows("There is no such contact")
}

func TestALongListGrowsPageByPage(t *testing.T) {
	s := newShop(t)
	for n := range 51 {
		s.abandon(customer(n), ordersNumber)
	}
	b := s.as("supervisor")
	b.Link("History").Click()
	b.Shows(customer(50).Number, customer(1).Number)
	b.Lacks(customer(0).Number)
	b.Button("Show more").Click()
	b.Shows(customer(50).Number, customer(0).Number)
	b.Button("Show more").Gone()
}

func TestACallersNameThatLooksLikeMarkupStaysText(t *testing.T) {
	s := newShop(t)
	from := customer(1)
	from.Name = `<img src=x onerror=alert(1)><b>&amp;`
	staysText := func(b *testbrowser.Browser) {
		t.Helper()
		b.Role("main", "").Shows(from.Name)
		require.Zero(t, testbrowser.Eval[int](b.Role("main", ""), `(main) => main.querySelectorAll("img, b").length`))
	}
	s.abandon(from, refundsNumber)
	b := s.signIn(user{Name: "lead", Role: "supervisor", Agent: s.refunder.id}, testbrowser.English)
	b.Go("#/reports/unreturned")
	staysText(b)
	b.Link("History").Click()
	b.Role("table", "Contacts").Await()
	staysText(b)
	b.Row(from.Number).Link("").Click()
	b.Region("Timeline").Await()
	staysText(b)

	b.Link("Desk").Click()
	b.Button("Ready").Click()
	s.dial(from, refundsNumber)
	b.Region("Call").Await()
	staysText(b)
}
