//go:build real

package journey

import (
	"encoding/json"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func (c *centre) setting(path string) (item map[string]any) {
	c.Helper()
	c.request("GET", "/v1/config/"+path, nil, &item)
	return item
}

func save(b *testbrowser.Browser) {
	b.Dialog().Button("Save").Click()
	b.Dialog().Gone()
}

func TestASupervisorPausesAnAgentByKeyboardAlone(t *testing.T) {
	c := newCentre(t, floorSite)
	a := c.ready(c.hire("agent-1001", refundSkills))
	b := c.as("supervisor")
	b.Link("Agents").TabTo()
	b.Press(kb.Enter)
	opener := b.Button("Set the state of agent-1001")
	opener.TabTo()
	b.Press(kb.Enter)
	b.Dialog().Field("Reason").TabTo()
	b.Press("lunch" + kb.Enter)
	b.Row("agent-1001").Shows("Paused · lunch")
	require.Equal(t, "lunch", c.agentIs(a, routing.Paused, routing.Idle).Reason)
	b.Dialog().Gone()
	b.Until("the focus is back", func() error {
		return expect(testbrowser.Eval[bool](opener, "(e) => e === document.activeElement"), "elsewhere")
	})
}

func TestOnlyTheSelectedAgentsSkillsChange(t *testing.T) {
	c := newCentre(t, floorSite)
	x, y, z := c.hire("agent-1001", refundSkills), c.hire("agent-1002", routing.Skills{"refunds": 2, "spanish": 1}), c.hire("agent-1003", refundSkills)
	b := c.as("supervisor")
	b.Link("Agents").Click()
	b.Field("Select agent-1001").Click()
	b.Field("Select agent-1002").Click()
	b.Look("agents")
	b.Button("Change skills").Click()
	b.Field("Add a skill…").Fill("orders")
	b.Press(kb.Enter)
	b.Field("Level of orders").Fill("4")
	b.Dialog().Field("refunds").Click()
	b.Look("agents-skills")
	save(b)
	for a, want := range map[agent]routing.Skills{x: {"orders": 4}, y: {"orders": 4, "spanish": 1}, z: refundSkills} {
		require.Equal(t, want, c.agentIs(a, routing.Offline, routing.Idle).Skills)
	}
}

func TestAnAdminAddsAndRemovesAnAgentAndOverwritesNobody(t *testing.T) {
	c := newCentre(t, floorSite)
	old := c.hire("agent-1001", refundSkills)
	b := c.as("admin")
	b.Tolerate("status of 412")
	b.Link("Agents").Click()
	b.Button("Add an agent").Click()
	b.Field("Id").Fill(old.id)
	b.Field("Endpoint").Fill("user/1002")
	b.Field("Shifts").Fill("mon-fri 09:00-17:00\n\n")
	b.Dialog().Button("Save").Click()
	b.Dialog().Shows("That name is in use already")
	require.Equal(t, old.Endpoint(), c.agentIs(old, routing.Offline, routing.Idle).Endpoint)
	b.Look("agent-new")

	const id = "night/agent-1002"
	b.Field("Id").Fill(id)
	save(b)
	added := c.agentIs(agent{id: id}, routing.Offline, routing.Idle)
	require.Equal(t, []string{"user/1002", "Asia/Shanghai", "mon-fri 09:00-17:00"}, append([]string{added.Endpoint, added.TimeZone}, added.Shifts...))

	b.Button("Edit " + id).Click()
	b.Button("Remove").Click()
	b.Role("dialog", "Remove "+id+"?").Button("Remove").Click()
	b.Dialog().Gone()
	b.Row(id).Gone()
}

func TestAConflictKeepsBothPeoplesChanges(t *testing.T) {
	c := newCentre(t, floorSite)
	a := c.hire("agent-1001", refundSkills)
	b := c.as("supervisor")
	b.Tolerate("status of 412")
	b.Link("Agents").Click()
	b.Button("Edit agent-1001").Click()
	b.Field("Level of refunds").Fill("5")
	c.request("PATCH", "/v1/agents", map[string]any{"ids": []string{a.id}, "set_skills": orderSkills}, nil)
	b.Dialog().Button("Save").Click()
	b.Dialog().Shows("somebody else changed this", "skills.orders → 1")
	require.Equal(t, "5", b.Field("Level of refunds").Value())
	require.Equal(t, routing.Skills{"refunds": 2, "orders": 1}, c.agentIs(a, routing.Offline, routing.Idle).Skills)
	b.Look("agent-conflict")

	save(b)
	saved := c.agentIs(a, routing.Offline, routing.Idle)
	require.Equal(t, routing.Skills{"refunds": 5, "orders": 1}, saved.Skills)
	require.Equal(t, a.Endpoint(), saved.Endpoint)
}

func TestAStuckAgentIsReleased(t *testing.T) {
	c := newCentre(t, floorSite)
	a := c.ready(c.hire("agent-1001", refundSkills))
	caller, _ := c.dial(customer(1), "5000")
	leg := c.takes(a, caller)
	b := c.as("supervisor")
	b.Link("Agents").Click()
	b.Row("agent-1001").Shows("Talking")
	b.Button("Release agent-1001").Click()
	leg.Vanish()
	b.Dialog().Button("Release").Click()
	b.Row("agent-1001").Shows("Free")
}

func TestEditingAQueueKeepsWhatTheFormDoesNotShow(t *testing.T) {
	c := newCentre(t, floorSite)
	want := c.setting("queues/refunds")
	b := c.as("admin")
	b.Tolerate("status of 412")
	b.Link("Queues").Click()
	b.Button("Edit refunds").Click()
	b.Field("Choice of agent").Choose("Round robin")
	b.Field("Longest that a caller may wait seconds").Fill("90")
	want["ring_timeout"] = "1m5s"
	c.request("PUT", "/v1/config/queues/refunds", want, nil)
	b.Dialog().Button("Save").Click()
	b.Dialog().Shows("ring_timeout → 1m5s")
	require.Equal(t, "65", b.Field("Ring each phone for seconds").Value())
	b.Look("queue-conflict")
	save(b)
	want["strategy"], want["max_wait"] = "round-robin", "1m30s"
	require.Equal(t, want, c.setting("queues/refunds"))

	b.Button("Add a queue").Click()
	b.Field("Name").Fill("售后")
	b.Field("Add a skill…").Fill("repairs") // Leaving the field adds it.
	b.Field("Name").Click()
	save(b)
	b.Row("售后").Shows("repairs 1")
}

func TestAQueueIsClosedWithAMessageAndReopened(t *testing.T) {
	c := newCentre(t, floorSite+`  - {number: "5009", sound: /sounds/drill.wav}`)
	b := c.as("supervisor")
	b.Link("Queues").Click()
	b.Row("refunds").Button("Close now").Click()
	b.Field("Note for the floor").Fill("<b>fire</b> drill")
	b.Field("Message that callers hear").Choose("/sounds/drill.wav")
	b.Field("Then they go").Choose("To the queue orders")
	b.Field("Reopens").Choose("In 1 hour")
	b.Look("queue-close")
	b.Dialog().Button("Close now").Click()
	b.Row("refunds").Shows("Closed", "<b>fire</b> drill", "by supervisor-1", "until")
	b.Look("queues")
	var queues json.RawMessage
	c.request("GET", "/v1/queues", nil, &queues)
	require.Contains(t, string(queues), `"sound":"/sounds/drill.wav"`)
	_, diverted := c.dial(customer(1), "5000")
	b.Link("Callers").Click()
	b.Row(diverted.Caller).Shows("orders")
	b.Link("Wallboard").Click()
	b.Region("Alerts").Shows("refunds is closed: <b>fire</b> drill")

	b.Link("Queues").Click()
	b.Row("refunds").Button("Reopen").Click()
	b.Row("refunds").Shows("Open")
}

func TestACallerIsExplainedPutFirstMovedAndListenedTo(t *testing.T) {
	c := newCentre(t, floorSite)
	refunder, orderer, lead := c.hire("agent-1001", refundSkills), c.ready(c.hire("agent-1002", orderSkills)), c.hire("lead", nil)
	first, one := c.dial(telephony.Party{Number: customer(1).Number, Name: "<i>ACME</i>"}, "5000")
	second, two := c.dial(customer(2), "5000")
	b := c.signIn(user{Name: "lead", Role: "supervisor", Agent: lead.id}, testbrowser.English)
	b.Link("Callers").Click()
	b.Row(one.Caller).Shows("<i>ACME</i>", "refunds", "Waiting")

	b.Button("Why " + two.Caller + " waits").Click()
	b.Dialog().Shows("Place in the queue 2", "agent-1001 Offline", "agent-1002 Lacking a skill")
	b.Look("caller-why")
	b.Press(kb.Escape)
	b.Button("Reprioritise " + two.Caller).Click()
	b.Button("Put first").Click()
	save(b)
	b.Row(two.Caller).Shows("Waiting", " +")
	c.takes(c.ready(refunder), second)
	b.Row(two.Caller).Shows("Talking", "agent-1001")
	b.Look("callers")

	b.Button("Move " + one.Caller).Click()
	b.Dialog().Button("Move").Click()
	c.takes(orderer, first)

	b.Button("Join the call of " + two.Caller).Click()
	b.Button("Whisper").Click()
	b.Look("caller-join")
	b.Button("Ring my phone").Click()
	require.NoError(t, testswitch.Rings(t, lead).Answer())
	b.Row(two.Caller).Shows("lead (Whisper)")
}

func TestSettingsAreSavedAndShorterRetentionIsAskedAbout(t *testing.T) {
	c := newCentre(t, floorSite)
	b := c.as("admin")
	b.Tolerate("status of 422")
	b.Link("Settings").Click()
	b.Field("Definition").Choose("Of answered calls")
	b.Field("Service level falls below %").Fill("80")
	b.Field("Callers waiting reach").Fill("")
	b.Field("Pause reasons").Fill(" lunch \n\ntraining")
	b.Field("Time zone").Fill("Europe/Lundon")
	b.Button("Save").Click()
	b.Role("alert", "").Shows("Europe/Lundon")
	b.Look("settings")

	b.Field("Time zone").Fill("Europe/London")
	b.Field("Keep history and recordings for days").Fill("90")
	b.Button("Save").Click()
	b.Dialog().Shows("older than 90 days")
	require.NotContains(t, c.setting("site"), "retention")
	b.Button("Save and delete").Click()
	b.Dialog().Gone()
	b.Until("it is saved", func() error { return expect(c.setting("site")["retention"] != nil, "as it was") })
	require.Equal(t, map[string]any{
		"time_zone": "Europe/London", "retention": "90d", "pause_reasons": []any{"lunch", "training"}, "alerts": map[string]any{"service_level": 80.0},
		"service_level": map[string]any{"definition": "of-answered", "target": "20s", "short_abandon": "5s"},
	}, c.setting("site"))
	b.Link("Wallboard").Click()
	b.Shows("Europe/London")
}

func TestTheClusterPageNoticesADeadSwitch(t *testing.T) {
	c := newCentre(t, floorSite)
	c.dial(customer(1), "5000")
	b := c.as("admin")
	b.Link("Cluster").Click()
	b.Shows("Every node is answering")
	b.Region("Nodes").Shows("Healthy", "Dispatching")
	b.Look("cluster")
	c.sw.Kill()
	b.Role("alert", "").Shows("A worker cannot reach a switch")
	b.Region("Connections to switches").Shows("Unreachable")
}
