package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"holdfast/internal/calllog"
	"holdfast/internal/sheet"
)

// system is a chat's own notices, such as "agent joined", which are not analysed.
const system = "system"

// speakers has the usual names for each sender.
var speakers = map[string][]string{
	"customer": strings.Fields("customer visitor user client caller guest inbound 客户 顾客 用户 访客 买家"),
	"agent":    strings.Fields("agent operator support staff advisor rep outbound 客服 坐席 人工客服 卖家"),
	"bot":      strings.Fields("bot chatbot robot assistant 机器人"),
	system:     strings.Fields("system action 系统"),
}

// dayZero is the date of times that have none.
var dayZero = time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)

func (o Options) check() error {
	for field := range o.Columns {
		if !slices.Contains(Fields, field) {
			return fmt.Errorf("--column: %q is not one of %s", field, strings.Join(Fields, ", "))
		}
	}
	for name, sender := range o.Speakers {
		if speakers[sender] == nil {
			return fmt.Errorf("--speaker: %q must be followed by =customer, =agent, =bot or =system", name)
		}
	}
	return nil
}

// speaker returns "" for a name that it does not know. "Agent 2" and "Agent (Ann)" are agents.
func (o Options) speaker(name string) string {
	name = sheet.Fold(name)
	for given, sender := range o.Speakers {
		if sheet.Fold(given) == name {
			return sender
		}
	}
	for sender, names := range speakers {
		if slices.Contains(names, strings.TrimRight(name, "0123456789")) {
			return sender
		}
	}
	return ""
}

// complete makes each line's fields a record, by filling in what a transcript may leave out.
// It drops the system's lines, and says in the report what it assumed.
func (o Options) complete(lines []line, r *Report) ([]line, error) {
	has := func(field string) bool {
		return slices.ContainsFunc(lines, func(l line) bool { return l.fields[field] != "" })
	}
	named, grouped := has("from"), has("conversation")
	if !named && has("text") {
		r.Notes = append(r.Notes, "Nothing says who wrote each message, so all are taken for customers'.")
	}
	senders, strangers := map[string]string{}, map[string]bool{}
	for i, l := range lines {
		f := l.fields
		if slices.ContainsFunc(Fields, func(field string) bool { return sheet.Undecoded(f[field]) }) {
			return nil, fmt.Errorf("%s %s", l.place, sheet.UndecodedAdvice)
		}
		// Other systems have types of their own, such as "text".
		if f["type"] = strings.ToLower(f["type"]); f["type"] != "end" && f["type"] != "order" && (f["text"] != "" || f["type"] == "") {
			f["type"] = "message"
		}
		if f["type"] != "end" {
			f["id"] = cmp.Or(f["id"], fmt.Sprint("message ", i+1))
		}
		if !grouped { // Texts with no speakers are separate remarks, such as reviews.
			f["conversation"] = map[bool]string{true: "1", false: l.place}[named]
		}
		if !named {
			f["from"] = "customer"
		}
		if _, met := senders[f["from"]]; !met {
			senders[f["from"]] = o.speaker(f["from"])
		}
		if senders[f["from"]] == "" && f["from"] != "" {
			strangers[f["from"]] = true
		}
		f["from"] = senders[f["from"]]
	}
	if names := slices.Sorted(maps.Keys(strangers)); len(names) > 0 {
		return nil, fmt.Errorf("nothing shows who these speakers are: %.40q; say so, as in --speaker %.40q", names[:min(len(names), 10)], names[0]+"=agent")
	}
	all := len(lines)
	if lines = slices.DeleteFunc(lines, func(l line) bool { return l.fields["from"] == system }); len(lines) < all {
		r.Notes = append(r.Notes, fmt.Sprintf("The system's own lines are not analysed: %d in all.", all-len(lines)))
	}
	return lines, o.date(lines, r)
}

// date rewrites the times in RFC 3339. If there are none, it makes up times that keep the order.
func (o Options) date(lines []line, r *Report) error {
	var timed []line
	var cells []string
	for _, l := range lines {
		day, clock := l.fields["date"], l.fields["time"]
		if day != "" && strings.Contains(clock, ":") && len(clock) <= len("12:00:00.000 PM") {
			clock = strings.TrimSuffix(day, " 00:00:00.000") + " " + clock
		} else if clock == "" && strings.Contains(day, ":") {
			clock = day
		}
		if r.Timed = r.Timed || clock != "" || l.event != nil; clock != "" {
			timed, cells = append(timed, l), append(cells, clock)
		}
	}
	if !r.Timed {
		r.Notes = append(r.Notes, "The file has no times, so there are no reply times and no alerts for unanswered messages.")
		for i, l := range lines {
			l.fields["time"] = dayZero.Add(time.Duration(i) * time.Millisecond).Format(time.RFC3339Nano)
		}
	}
	if len(cells) == 0 {
		return nil
	}
	times, faulty, err := calllog.Times(cells, calllog.Options{Dates: o.Dates, Start: dayZero})
	if err != nil {
		return fmt.Errorf("%s: time %.40q: %w", timed[faulty].place, cells[faulty], err)
	}
	for i, l := range timed {
		// A clock with no date has passed midnight if it goes far back within a conversation.
		for i > 0 && times[i].Year() == dayZero.Year() && l.fields["conversation"] == timed[i-1].fields["conversation"] && times[i-1].Sub(times[i]) > 12*time.Hour {
			times[i] = times[i].AddDate(0, 0, 1)
		}
		l.fields["time"] = times[i].Format(time.RFC3339Nano)
	}
	return nil
}
