package assist

import (
	"errors"
	"math"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// LedgerDays is how far back the ledger goes.
const LedgerDays = 400

// ErrBudget means that a call might take the tenant past its budget for the day.
var ErrBudget = errors.New("today's budget for the model is spent")

// ledger is keyed by the date in the site's time zone. It names no job and no person.
var ledger = acd.Table[map[Kind]Tally]{Name: "assist day"}

// A Spend is tokens, and what they cost.
type Spend struct {
	PromptTokens     int64   `json:"prompt_tokens" doc:"As the endpoint counted them."`
	CompletionTokens int64   `json:"completion_tokens" doc:"As the endpoint counted them."`
	EstimatedTokens  int64   `json:"estimated_tokens" doc:"Besides those: of calls for which the endpoint gave no count."`
	Cost             float64 `json:"cost" doc:"Of all three, in the currency of the prices."`
}

// Tokens counts all of them.
func (s Spend) Tokens() int64 { return s.PromptTokens + s.CompletionTokens + s.EstimatedTokens }

// plus returns s with n times another.
func (s Spend) plus(n int, o Spend) Spend {
	times := int64(n)
	return Spend{
		s.PromptTokens + times*o.PromptTokens, s.CompletionTokens + times*o.CompletionTokens, s.EstimatedTokens + times*o.EstimatedTokens,
		math.Round((s.Cost+float64(n)*o.Cost)*1e9) / 1e9,
	}
}

func (o Options) counted(prompt, completion int64) Spend {
	cost := (float64(prompt)*o.PromptPrice + float64(completion)*o.CompletionPrice) / 1e6
	return Spend{}.plus(1, Spend{PromptTokens: prompt, CompletionTokens: completion, Cost: cost})
}

func (o Options) estimated(prompt, completion int) Spend {
	s := o.counted(int64(prompt), int64(completion))
	return Spend{EstimatedTokens: s.Tokens(), Cost: s.Cost}
}

func (o Options) affords(s Spend) bool {
	return (o.DailyTokens == 0 || s.Tokens() <= o.DailyTokens) && (o.DailyBudget == 0 || s.Cost <= o.DailyBudget)
}

// A Tally is what some jobs came to.
type Tally struct {
	Executed     int   `json:"executed" doc:"Jobs that began to run."`
	Suppressed   int   `json:"suppressed" doc:"Repeated requests, which ran nothing."`
	Succeeded    int   `json:"succeeded"`
	Failed       int   `json:"failed"`
	UnknownCalls int   `json:"unknown_calls"`
	Usage        Spend `json:"usage"`
	Saved        Spend `json:"saved" doc:"What the repeats would have used."`
}

func (t Tally) plus(o Tally) Tally {
	return Tally{
		t.Executed + o.Executed, t.Suppressed + o.Suppressed, t.Succeeded + o.Succeeded, t.Failed + o.Failed,
		t.UnknownCalls + o.UnknownCalls, t.Usage.plus(1, o.Usage), t.Saved.plus(1, o.Saved),
	}
}

func total(byKind map[Kind]Tally) (all Tally) {
	for _, t := range byKind {
		all = all.plus(t)
	}
	return all
}

// entries is what one commit adds to the ledger.
type entries map[Kind]Tally

func (e entries) add(kind Kind, t Tally) { e[kind] = e[kind].plus(t) }

func (e entries) post(tx *acd.Tx, zone *time.Location) error {
	if len(e) == 0 {
		return nil
	}
	day, sum := dayOf(tx.Rows, zone), entries{}
	stored, _ := ledger.Get(tx.Rows, day)
	for _, part := range []entries{stored, e} {
		for kind, t := range part {
			sum.add(kind, t)
		}
	}
	return ledger.PutUntil(tx, day, sum, tx.Rows.Now().AddDate(0, 0, LedgerDays))
}

func zoneOf(t *acd.Tenant) *time.Location {
	var site routing.Site
	if c := t.Config(); c != nil {
		site = c.Site
	}
	return site.Location()
}

func dayOf(rows acd.Rows, zone *time.Location) string {
	return rows.Now().In(zone).Format(time.DateOnly)
}

func today(rows acd.Rows, zone *time.Location) Tally {
	byKind, _ := ledger.Get(rows, dayOf(rows, zone))
	return total(byKind)
}

// UntilTomorrow says how soon a tenant's budget is renewed.
func UntilTomorrow(t *acd.Tenant) time.Duration {
	now := t.Now().In(zoneOf(t))
	return time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location()).Sub(now)
}

// A LedgerLine is one day's jobs of one kind.
type LedgerLine struct {
	Day  string `json:"day" doc:"In the site's time zone."`
	Kind Kind   `json:"kind" enum:"reply,summary,ticket"`
	Tally
}

// A Ledger is what a tenant has used.
type Ledger struct {
	Lines   []LedgerLine `json:"lines" nullable:"false" doc:"Newest first."`
	Total   Tally        `json:"total" doc:"Of the lines."`
	Today   Tally        `json:"today" doc:"Its usage is what counts against the budget."`
	Waiting int          `json:"waiting" doc:"Jobs that have yet to end."`
}

// ReadLedger returns the last few days, counting today.
func ReadLedger(t *acd.Tenant, rows acd.Rows, days int) Ledger {
	zone := zoneOf(t)
	l := Ledger{Lines: []LedgerLine{}, Today: today(rows, zone), Waiting: len(slices.Collect(waiting.Keys(rows, "")))}
	first := rows.Now().In(zone).AddDate(0, 0, 1-days).Format(time.DateOnly)
	for day, byKind := range ledger.All(rows, "") {
		for _, kind := range []Kind{Ticket, Summary, Reply} {
			if tally, used := byKind[kind]; used && day >= first {
				l.Lines, l.Total = append(l.Lines, LedgerLine{day, kind, tally}), l.Total.plus(tally)
			}
		}
	}
	slices.Reverse(l.Lines)
	return l
}
