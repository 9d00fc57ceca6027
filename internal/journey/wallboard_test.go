//go:build real

package journey

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testbrowser"
	"holdfast/routing"
)

const floorSite = `
time_zone: Asia/Shanghai
site: {pause_reasons: [lunch], alerts: {waiting: 2}}
queues:
  - {name: refunds, skills: {refunds: 2}, ring_timeout: 5m, overflow: [{length: 50, to: orders}]}
  - {name: orders, skills: {orders: 1}, ring_timeout: 5m}
numbers:
  - {number: "5000", queue: refunds}
  - {number: "5001", queue: orders}
`

var (
	refundSkills = routing.Skills{"refunds": 2}
	orderSkills  = routing.Skills{"orders": 1}
)

// crowd gives a site so many more agents, who have no phones.
func crowd(site string, size int) string {
	var text strings.Builder
	text.WriteString(site + "agents:\n")
	for n := range size {
		fmt.Fprintf(&text, "  - {id: agent-%d, endpoint: user/%[1]d, skills: {orders: 1}}\n", 10001+n)
	}
	return text.String()
}

const pointAtPlot = `(chart) => {
	const plot = chart.querySelector(".u-over"), { x, y, width, height } = plot.getBoundingClientRect();
	plot.dispatchEvent(new MouseEvent("mousemove", { clientX: x + width / 2, clientY: y + height / 2, movementX: 1 }));
}`

func TestTheWallboardFollowsTheFloor(t *testing.T) {
	// It is about noon at the site, so neither today nor the shift begins during the test.
	site := strings.Replace(floorSite, "Asia/Shanghai", fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12), 1)
	c := newCentre(t, site+"agents: [{id: agent-1009, endpoint: user/1009, shifts: [daily all day]}]")
	a := c.hire("agent-1001", refundSkills)
	b := c.as("read_only")
	headline, alerts := b.Region("Now and today"), b.Region("Alerts")
	alerts.Shows("No alerts")
	b.Row("agent-1009").Shows("Absent")
	b.Row("agent-1001").Shows("Offline")
	b.Shows("No calls or chats yet today")
	b.Look("wallboard-quiet")

	// The wait is by the server's clock, whatever the browser's says.
	testbrowser.Eval[any](b.Element, "() => { const now = Date.now; Date.now = () => now() + 3600e3 }")
	first, _ := c.dial(customer(1), "5000")
	second, _ := c.dial(customer(2), "5000")
	headline.Shows("Waiting 2", "in refunds")
	shown := headline.Text()
	require.Regexp(t, `Longest wait \d+:\d\d in refunds`, shown)
	headline.Lacks(shown)
	alerts.Shows("refunds has 2 or more waiting", "refunds has callers, and nobody at work")
	b.Row("refunds").Shows("Overloaded")
	b.Row("orders").Lacks("Overloaded")

	c.takes(c.ready(a), first)
	second.Hangup()
	b.Row("agent-1001").Shows("Talking")
	headline.Shows("Waiting 0", "Abandonment 50.0%", "1 answered today")
	b.Link("refunds").Click()
	headline.Shows("Abandonment 50.0%")
	b.Region("Calls today").Shows("Answered")
	b.Look("wallboard")
	chart := b.Role("figure", "Calls today")
	b.Until("the figures under the pointer show", func() error {
		testbrowser.Eval[any](chart, pointAtPlot)
		text := chart.Text()
		return expect(regexp.MustCompile(`Offered \d Answered \d`).MatchString(text), text)
	})

	b.Link("orders").Click()
	headline.Shows("0 answered today")
	b.Row("agent-1001").Gone()

	// Chats have figures of their own, beside those of calls.
	chat, err := c.hub.API.OpenChat(t.Context(), api.ChatRequest{Queue: "orders"})
	require.NoError(t, err)
	b.Row("orders").Shows("+1 waiting")
	_, err = c.hub.API.CloseChat(t.Context(), chat.ID)
	require.NoError(t, err)
	headline.Shows("0 hung up today chats 100.0%")
	b.Row("orders").Shows("100.0%")
	b.Link("orders").Click()
	headline.Shows("Abandonment 50.0% 1 hung up today chats 100.0%")
	b.Region("Calls and chats today").Shows("Abandoned", "Chats")
}

func TestTheWallboardSaysWhenItIsStaleAndCatchesUp(t *testing.T) {
	const lost = "The connection to the server is lost"
	c := newCentre(t, floorSite)
	a := c.hire("agent-1001", refundSkills)
	b := c.as("read_only")
	b.Tolerate("net::ERR_|status of 503")
	b.Row("agent-1001").Shows("Offline")

	c.hub.Freeze() // The connection stays open, and says nothing.
	b.Shows(lost, "as of")
	c.hub.Thaw()
	b.Lacks(lost)

	c.hub.Kill()
	b.Shows(lost, "as of")
	b.Look("wallboard-stale")
	c.hub.Start()
	c.ready(a)
	b.Row("agent-1001").Shows("Free")
	b.Lacks(lost)
}

func TestAWallDisplayFillsTheScreenAndStaysSignedIn(t *testing.T) {
	c := newCentre(t, floorSite)
	c.addUser(user{Name: "lead", Role: "supervisor"})
	b := c.browse(testbrowser.English)
	b.Field("User name").Fill("lead")
	b.Field("Password").Fill(password)
	b.Field("This is a wall display").Click()
	b.Button("Sign in").Click()
	b.Row("refunds").Await()
	b.Reload()
	b.Row("refunds").Await()
	b.Role("navigation", "").Gone()
	b.Resize(testbrowser.Screen{Width: 1920, Height: 1080})
	require.Equal(t, 1080, testbrowser.Eval[int](b.Element, "(page) => page.scrollHeight"))

	b.Press(kb.Escape)
	b.Role("banner", "").Shows("Read-only")
	b.Role("navigation", "").Lacks("Agents", "Queues")
	c.dial(customer(1), "5000")
	b.Link("Callers").Click()
	b.Row(customer(1).Number).Shows("Why")
	b.Row(customer(1).Number).Lacks("Move", "Reprioritise")
}

func TestThousandsOfAgentsAreDrawnAFewAtATimeAndChangedAtOnce(t *testing.T) {
	c := newCentre(t, crowd(floorSite, 2500))
	b := c.as("supervisor")
	list := b.Role("table", "Agents")
	list.Shows("agent-10001")
	require.Less(t, testbrowser.Eval[int](list, "(table) => table.rows.length"), 100)
	testbrowser.Eval[any](list, "(table) => { table.parentElement.scrollTop = table.offsetHeight }")
	list.Shows("agent-12500")

	b.Link("Agents").Click()
	b.Field("Select all who are listed").Click()
	b.Button("Set state").Click()
	b.Dialog().Button("Save").Click()
	b.Button("2,500 Free").Await()
}
