package acd

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

// A Ticket connects one owner of one visit to the service. Its methods return
// at once, whether or not the store is there.
type Ticket struct {
	desk *desk
	news chan struct{}

	// The tenant's lock guards the rest.
	report   routing.Report
	standing Standing
	// delivered is the round of the latest offer passed on.
	delivered int
	// queuedAt is when the report first named a queue.
	queuedAt time.Time
}

// Standing is what the service has to say to a call.
type Standing struct {
	// Recorded says that the store names this owner, so repair can find the call.
	Recorded bool
	// Booked says that the store has ended the visit with the callback that the report asks for.
	Booked bool
	// Offers are those that the report has yet to act on, oldest first, from whichever path brought each first.
	Offers []routing.Offer
	// Move is where a supervisor has asked for the caller to be put, if anywhere.
	Move routing.Move
	// Overruled is the record, once that contradicts the report: it has ended,
	// names another owner, or has withdrawn the offer. The switch knows which is right.
	Overruled *routing.Contact
}

// Submit starts reporting a visit. Submitting a key and visit again makes no second contact.
// The ticket lasts until it has been given a final report.
func (t *Tenant) Submit(r routing.Report) *Ticket {
	ticket := &Ticket{desk: t.desk, news: make(chan struct{}, 1)}
	t.locked(func() {
		ticket.take(r)
		t.desk.tickets[r.Key] = append(t.desk.tickets[r.Key], ticket)
		t.desk.review(r.Key)
	})
	return ticket
}

// Report replaces the ticket's report.
func (k *Ticket) Report(r routing.Report) {
	k.desk.tenant.locked(func() {
		k.take(r)
		k.standing.Offers = slices.DeleteFunc(slices.Clone(k.standing.Offers), func(o routing.Offer) bool { return o.Round <= r.Round })
		k.desk.review(r.Key)
	})
}

func (k *Ticket) take(r routing.Report) {
	if k.report = r; r.Queue != "" && k.queuedAt.IsZero() {
		k.queuedAt = time.Now()
	}
}

// News signals that the standing may have changed.
func (k *Ticket) News() <-chan struct{} { return k.news }

// Standing returns the current standing.
func (k *Ticket) Standing() (s Standing) {
	k.desk.tenant.locked(func() { s = k.standing })
	return s
}

// compare updates the standing from the contact's record.
func (k *Ticket) compare(ct *routing.Contact) {
	switch {
	case k.report.Outcome == routing.WillCallBack && ct.Outdates(k.report):
		if k.standing.Booked = ct.Visit == k.report.Visit && ct.Outcome == routing.WillCallBack; !k.standing.Booked {
			k.standing.Overruled = ct
		}
		nudge(k.news)
	case k.report.Final():
	case ct.Outdates(k.report) || ct.Revokes(k.report):
		k.standing.Overruled = ct
		nudge(k.news)
	case ct.Visit == k.report.Visit && ct.Owner.Token == k.report.Owner.Token:
		if !k.standing.Recorded || k.standing.Move != ct.Move {
			k.standing.Recorded, k.standing.Move = true, ct.Move
			nudge(k.news)
		}
		if ct.Phase == routing.Ringing {
			k.deliver(ct.Offers, k.desk.tenant.service.StoreName)
		}
	}
}

// deliver runs the race between the result paths: the first copy of an offer
// wins, and repeats and older rounds are dropped.
func (k *Ticket) deliver(offers []routing.Offer, path string) {
	t := k.desk.tenant
	for _, offer := range offers {
		if k.report.Final() || offer.Round <= max(k.delivered, k.report.Round) {
			continue
		}
		if offer.Round == 1 && !k.queuedAt.IsZero() {
			t.service.metrics.firstOffer.Observe(time.Since(k.queuedAt).Seconds())
		}
		k.delivered, k.standing.Recorded = offer.Round, true
		k.standing.Offers = append(slices.Clip(k.standing.Offers), offer)
		nudge(k.news)
		t.service.metrics.results.WithLabelValues(path).Inc()
		t.log.Debug("result", zap.String("key", k.report.Key), zap.String("agent", offer.Agent), zap.String("path", path))
	}
}
