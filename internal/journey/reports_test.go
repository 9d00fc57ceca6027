//go:build real

package journey

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testbrowser"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// busyDay has refunds answer one of two callers, and orders two of three.
func (s *shop) busyDay() {
	s.Helper()
	s.abandon(customer(1), refundsNumber)
	s.abandon(customer(2), ordersNumber)
	s.ready(s.refunder)
	s.ready(s.orderer)
	s.refund(customer(3))
	s.order(customer(4))
	s.order(customer(5))
}

func download(link testbrowser.Element) string {
	return testbrowser.Eval[string](link, "async (a) => (await fetch(a.href)).text()")
}

func TestAReportsTotalsAreThoseOfTheCalls(t *testing.T) {
	s := newShop(t)
	s.busyDay()
	b := s.as("supervisor")
	b.Link("Reports").Click()
	b.Field("Period").Choose("Last 7 days") // Midnight may have passed.
	b.Region("Totals").Shows("Offered 5", "Answered 3", "Service level 60.0%", "Abandonment 40.0%")
	b.Row("refunds").Shows(" 2 1 1 0 50.0% 50.0% ")
	b.Row("orders").Shows(" 3 2 1 0 66.7% 33.3% ")
	b.Row("Total").Shows("Total 5 3 2 0 60.0% 40.0% ")
	b.Region("Wrap-up codes").Shows("refunded 1")
	b.Region("What the figures mean").Shows("as a share of the answered and the abandoned.")
	b.Look("reports-queues")

	b.Button("By agent").Click()
	b.Row("agent-1001").Shows("agent-1001 1 1 ")
	b.Row("agent-1002").Shows("agent-1002 2 0 ")
	b.Look("reports-agents")
	b.Link("agent-1001").Click()
	b.Role("table", "Contacts").Lacks(customer(4).Number)
	b.Row(customer(3).Number).Await()
	b.Go("#/reports?period=week")

	b.Button("By interval").Click()
	b.Field("Queue").Choose("orders")
	b.Row("Total").Shows("Total 3 2 1 0 66.7% ")
	b.Role("figure", "Service level").Await()
	b.Look("reports-intervals")
	for link, rows := range map[string]int{"CSV": 7, "Calls for the simulator": 3} {
		require.GreaterOrEqual(t, strings.Count(download(b.Link(link)), "\n"), 1+rows, link)
	}
	require.NotContains(t, download(b.Link("Calls for the simulator")), "refunds")

	b.Field("Period").Choose("Choose dates…")
	to, first := b.Field("To").Value(), s.arrival(customer(1))
	require.Contains(t, []string{first.Format(time.DateOnly), time.Now().In(first.Location()).Format(time.DateOnly)}, to)
	b.Field("From").Fill("2020-02-01")
	b.Tolerate(`status of 4\d\d .*/v1/reports/`)
	b.Role("alert", "").Shows("longer than 400 days")
	b.Look("reports-refused")
	b.Field("To").Fill("2020-02-29")
	b.Shows("Nothing happened in this period", "History starts at")
	b.Look("reports-empty")
}

func TestASupervisorOfOneQueueSeesOnlyItsFigures(t *testing.T) {
	s := newShop(t)
	s.busyDay()
	b := s.signIn(user{Name: "lead", Role: "supervisor", Queues: []string{"refunds"}}, testbrowser.English)
	b.Go("#/reports?period=week")
	b.Row("Total").Shows("Total 2 1 1 0 ")
	b.Role("main", "").Lacks("orders")
}

func TestAnAbandonedCallIsReturned(t *testing.T) {
	s := newShop(t)
	from := customer(1)
	phone, err := s.sw.AddPhone(from.Number)
	require.NoError(t, err)
	s.abandon(from, ordersNumber)
	s.abandon(from, ordersNumber)
	s.ready(s.refunder)
	s.ready(s.orderer)

	b := s.as("supervisor")
	b.Go("#/reports/unreturned")
	b.Row(from.Number).Shows("orders", " 2 Call")
	b.Look("reports-unreturned")
	b.Button("Call " + from.Number).Click()
	require.Equal(t, s.orderer.id, b.Field("Agent").Value(), "the queue's own agent comes first")
	b.Look("reports-call")
	b.Dialog().Button("Call").Click()

	mine := testswitch.Rings(t, s.orderer)
	b.Row(from.Number).Shows("agent-1002 is calling")
	require.NoError(t, mine.Answer())
	theirs := testswitch.Rings(t, phone)
	require.NoError(t, theirs.Answer())
	testswitch.Talking(t, mine, theirs)
	s.agentIs(s.orderer, routing.Ready, routing.OnCall)
	theirs.Hangup()
	b.Shows("Nobody is waiting for a call back")
}

func TestTheDeskHistoryAndReportsSpeakChinese(t *testing.T) {
	s := newShop(t)
	s.busyDay()
	b := s.signIn(user{Name: "班长1", Role: "admin", Agent: s.refunder.id}, testbrowser.Chinese)
	b.Link("工作台").Click()
	from := customer(3)
	from.Name = "四号仓库"
	caller, ct := s.dial(from, refundsNumber)
	s.takes(s.refunder, caller)
	b.Region("来电者的历史记录").Shows("已接听")
	b.Button("保持").Click()
	b.Region("通话").Shows(from.Name, "保持中")
	b.Look("desk")
	caller.Hangup()
	b.Button("结束话后处理").Click()
	b.Shows("等待来电")
	s.recorded(ct.Key)

	b.Link("历史记录").Click()
	b.Row(from.Name).Link("").Click()
	b.Region("时间线").Shows("进入队列 refunds", "通话保持")
	b.Look("contact")
	b.Link("报表").Click()
	b.Field("时间范围").Choose("最近 7 天")
	b.Region("合计").Shows("呼入 6", "服务水平 66.7%")
	b.Look("reports-queues")
	b.Link("审计日志").Click()
	b.Row("保持或恢复通话").Shows("班长1", from.Number)
	b.Look("audit")
}

func TestAReportMarksWhatRetentionHasRemoved(t *testing.T) {
	c := newCentre(t, "{site: {retention: 2d}, queues: [{name: orders}]}")
	c.hub.Await("retention has run", func() error {
		var report struct{ Gaps []struct{ Cause string } }
		c.request("GET", "/v1/reports/queues?from="+time.Now().AddDate(0, 0, -6).Format(time.DateOnly), nil, &report)
		return expect(len(report.Gaps) > 0, report)
	})
	b := c.as("read_only")
	b.Go("#/reports/intervals?period=week")
	b.Role("alert", "").Shows("Figures may be short", "removed by retention")
	b.Row(time.Now().UTC().AddDate(0, 0, -5).Format("2 Jan")).Role("image", "May be short").Await()
	b.Look("reports-gaps")
}
