//go:build real

package journey

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api/client"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testcluster"
)

func TestTheFirstAdminSignsInWithTheTokenAndSwitchesTenant(t *testing.T) {
	c := newCentre(t, floorSite)
	other := *c.hub.API
	other.Tenant = "north"
	_, err := other.Apply(t.Context(), []byte("queues: [{name: billing}]"), client.ApplyOptions{})
	require.NoError(t, err)

	b := c.browse(testbrowser.English)
	b.Tolerate("status of 401") // A request may be under way at the sign-out.
	b.Button("Token").Click()
	b.Field("Token").Fill("a wrong token")
	b.Button("Sign in").Click()
	b.Role("alert", "").Shows("That token is not known")
	b.Look("sign-in")
	b.Field("Token").Fill(testcluster.Token)
	b.Button("Sign in").Click()
	b.Row("refunds").Await()

	b.Field("Tenant").Choose("north")
	b.Row("billing").Await()
	b.Row("refunds").Gone()
	b.Link("Queues").Click()
	b.Button("Edit billing").Click()
	b.Dialog().Field("Wrap-up seconds").Fill("7")
	b.Dialog().Button("Save").Click()
	b.Dialog().Gone()
	queue, err := other.Setting(t.Context(), "queues", "billing")
	require.NoError(t, err)
	require.Contains(t, string(queue), `"7s"`)

	b.Button("Sign out").Click()
	b.Field("User name").Await()
	b.Reload()
	b.Field("User name").Await()
}

func TestARemovedUserIsShownTheSignInPage(t *testing.T) {
	c := newCentre(t, floorSite)
	b := c.as("supervisor")
	b.Tolerate("status of 401")
	b.Row("refunds").Await()
	c.request("DELETE", "/v1/users/supervisor-1", nil, nil)
	b.Shows("Your session has ended")
	b.Lacks("refunds")
}

func TestAUserChangesTheirPassword(t *testing.T) {
	b := newCentre(t, floorSite).as("supervisor")
	b.Tolerate("status of 401") // A request may be under way at the sign-out.
	b.Button("Change your password").Click()
	b.Field("Current password").Fill(password)
	b.Field("New password").Fill("another long password")
	b.Field("New password, again").Fill("another long password")
	b.Press(kb.Enter)
	b.Dialog().Gone()
	b.Button("Sign out").Click()
	b.Field("User name").Fill("supervisor-1")
	b.Field("Password").Fill("another long password")
	b.Press(kb.Enter)
	b.Row("refunds").Await()
}

func TestLanguageAndThemeFollowTheBrowserUntilChosen(t *testing.T) {
	b := newCentre(t, floorSite).signIn(user{Name: "lead", Role: "supervisor"}, testbrowser.Chinese)
	look := func() string {
		return testbrowser.Eval[string](b.Element, "(page) => `${page.lang} ${page.dataset.theme}`")
	}
	b.Shows("实时看板", "服务水平")
	require.Equal(t, "zh-Hans light", look())
	b.Button("深色").Click()
	b.Button("EN").Click()
	b.Role("main", "").Lacks("实时看板", "服务水平", "告警")
	b.Reload()
	b.Shows("Wallboard", "Service level")
	require.Equal(t, "en dark", look())
}

func TestTheSupervisorsPagesAreInChinese(t *testing.T) {
	c := newCentre(t, floorSite)
	c.hire("agent-1001", refundSkills)
	c.dial(customer(1), "5000")
	b := c.signIn(user{Name: "lead", Role: "supervisor"}, testbrowser.Chinese)
	for page, text := range map[string]string{
		"wallboard": "有来电但无人在岗", "callers": "为何等待", "agents": "共 1 位坐席", "queues": "立即关闭", "settings": "计算口径", "cluster": "节点",
	} {
		b.Go("#/" + page)
		b.Role("main", "").Shows(text)
		b.Look(page)
	}
}

func TestTheMenuHoldsOnlyWhatARoleMayUse(t *testing.T) {
	b := newCentre(t, floorSite).as("read_only")
	b.Role("navigation", "").Shows("Wallboard", "Callers")
	b.Role("navigation", "").Lacks("Agents", "Queues", "Settings")
	b.Go("#/settings")
	b.Shows("There is no such page")
	b.Go("#/%E0%A4/%")
	b.Button("Go to the first page").Click()
	b.Row("refunds").Await()
}
