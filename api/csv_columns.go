package api

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/analytics/history"
)

// A report's file has no row of totals, which a spreadsheet's own sums would count twice.

func queuesCSV(r history.QueueReport) (*huma.StreamResponse, error) {
	return streamCSV("queues", history.Period{From: r.From, To: r.To}, rowsOf(r.Items), func(row history.QueueRow) []cell {
		return slices.Concat([]cell{{"queue", row.Queue}, {"target_seconds", row.TargetSeconds}}, figureCells(row.Figures),
			workCells(row.Work, r.Total.Work), []cell{{"may_be_short", len(r.Gaps) > 0}})
	})
}

func agentsCSV(r history.AgentReport) (*huma.StreamResponse, error) {
	return streamCSV("agents", history.Period{From: r.From, To: r.To}, rowsOf(r.Items), func(row history.AgentRow) []cell {
		return slices.Concat([]cell{{"agent", row.Agent}}, workCells(row.Work, r.Total.Work), timeCells(row.Time, r.Total.Time), []cell{{"may_be_short", len(r.Gaps) > 0}})
	})
}

func intervalsCSV(r history.IntervalReport) (*huma.StreamResponse, error) {
	return streamCSV("intervals", history.Period{From: r.From, To: r.To}, rowsOf(r.Items), func(row history.IntervalRow) []cell {
		cells := slices.Concat([]cell{{"start", row.Start}, {"end", row.End}, {"queue", row.Queue}}, figureCells(row.Figures),
			[]cell{{"menu_hang_ups", row.MenuHangUps}, {"menu_exits", row.MenuExits}, {"self_served", row.SelfServed}}, workCells(row.Work, r.Total.Work))
		if row.Time != nil {
			cells = append(cells, timeCells(*row.Time, *r.Total.Time)...)
		}
		return append(cells, cell{"may_be_short", row.MayBeShort})
	})
}

func figureCells(f history.Figures) []cell {
	return []cell{
		{"calls", f.Calls}, {"chats", f.Chats}, {"offered", f.Offered}, {"answered", f.Answered}, {"abandoned", f.Abandoned}, {"waiting", f.Waiting},
		{"timed_out", f.TimedOut}, {"closed", f.Closed}, {"overflowed", f.Overflowed}, {"exited", f.Exited},
		{"callback_requests", f.CallbackRequests}, {"lost", f.Lost}, {"answered_in_time", f.AnsweredInTime}, {"short_abandons", f.ShortAbandons},
		{"service_level", f.ServiceLevel}, {"abandonment", f.Abandonment}, {"answer_seconds", f.AnswerSeconds},
		{"abandon_seconds", f.AbandonSeconds}, {"longest_wait_seconds", f.LongestSeconds},
		{"callbacks_answered", f.CallbacksAnswered}, {"callbacks_unreached", f.CallbacksUnreached},
		{"outbound_answered", f.OutboundAnswered}, {"outbound_unreached", f.OutboundUnreached},
	}
}

// workCells has a column for each code that the total has.
func workCells(w, total history.Work) []cell {
	return append([]cell{
		{"rings", w.Rings}, {"missed_rings", w.MissedRings}, {"handled", w.Handled}, {"talk_seconds", w.TalkSeconds},
		{"hold_seconds", w.HoldSeconds}, {"wrap_up_seconds", w.WrapUpSeconds}, {"handle_seconds", w.HandleSeconds},
		{"first_reply_seconds", w.FirstReplySeconds}, {"replies", w.Replies}, {"reply_seconds", w.ReplySeconds}, {"ratings", w.Ratings}, {"rating", w.Rating},
	}, labelledCells("codes.", w.Codes, total.Codes)...)
}

func timeCells(t, total history.AgentTime) []cell {
	return append([]cell{
		{"time.ready_seconds", t.ReadySeconds}, {"time.paused_seconds", t.PausedSeconds}, {"time.idle_seconds", t.IdleSeconds},
		{"time.ringing_seconds", t.RingingSeconds}, {"time.talking_seconds", t.TalkingSeconds}, {"time.wrap_up_seconds", t.WrapUpSeconds},
		{"time.occupancy", t.Occupancy},
	}, labelledCells("time.pauses.", t.Pauses, total.Pauses)...)
}

func labelledCells[T any](prefix string, own, all map[string]T) (cells []cell) {
	for _, label := range slices.Sorted(maps.Keys(all)) {
		cells = append(cells, cell{prefix + label, own[label]})
	}
	return cells
}

func unreturnedColumns(c history.UnreturnedCall) []cell {
	return []cell{
		{"abandoned_at", c.AbandonedAt}, {"caller", c.Caller}, {"caller_name", c.CallerName}, {"queue", c.Queue},
		{"wait_seconds", c.WaitSeconds}, {"abandons", c.Abandons},
	}
}

func callColumns(c history.Call) []cell {
	return []cell{{"arrival", c.Arrival}, {"queue", c.Queue}, {"talk_seconds", c.Talk}, {"patience_seconds", c.Patience}, {"priority", c.Priority}}
}
