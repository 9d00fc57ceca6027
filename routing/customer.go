package routing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// maxCustomers bounds the records that every process keeps. Past it, new numbers are not remembered.
const maxCustomers = 1_000_000

// A Customer is what is remembered of a number, or of a chat's customer. It is kept only where a queue's settings have a use for it.
type Customer struct {
	// Agent talked to them last, at TalkedAt.
	Agent    string    `json:"agent,omitempty"`
	TalkedAt time.Time `json:"talked_at,omitzero"`
	// Queue and Rank are the place that they gave up, at LeftAt.
	Queue    string    `json:"queue,omitempty"`
	Rank     time.Time `json:"rank,omitzero"`
	LeftAt   time.Time `json:"left_at,omitzero"`
	ForgetAt time.Time `json:"forget_at"`
}

func (c *Customer) timer() (at time.Time) {
	if c != nil {
		at = c.ForgetAt
	}
	return at
}

var (
	phoneNumber = regexp.MustCompile(`^\+?\d{3,20}$`)
	// typedNumber is a number as people write it. "(0)" is the trunk prefix that a caller from abroad leaves out.
	typedNumber = regexp.MustCompile(`^\s*(?i:tel:)?[+\d\s\p{Z}\p{Pd}\p{Cf}()./]+$`)
	notDialled  = regexp.MustCompile(`\(0\)|\D`)
)

// Digits returns those of a number as people write it, and nothing for any other text.
func Digits(number string) string {
	if number = width.Narrow.String(number); !typedNumber.MatchString(number) {
		return ""
	}
	return notDialled.ReplaceAllString(number, "")
}

// filedAs returns the name under which a customer is remembered. A site may give a chat's as a number with spaces in it.
func filedAs(customer string) string {
	if strings.Trim(customer, "+0123456789") == "" && strings.LastIndexByte(customer, '+') <= 0 {
		return customer
	}
	if digits := Digits(customer); Identifies(digits) {
		return strings.Repeat("+", min(1, strings.Count(customer, "+"))) + digits
	}
	return customer
}

// Identifies reports whether a number belongs to one customer. Carriers fill a
// withheld one with a word, with zeros, or with "anonymous" spelt on a keypad.
func Identifies(number string) bool {
	digits := strings.TrimLeft(number, "+0")
	return phoneNumber.MatchString(number) && digits != "" && digits != "266696687"
}

func (c *Contact) identified() bool {
	return Identifies(c.Caller) || c.Chat != nil && c.Caller != Anonymous
}

func listClasses(classes []Class) map[string]string {
	listed := map[string]string{}
	for _, class := range slices.Backward(classes) {
		for _, number := range class.Numbers {
			listed[number] = class.Name
		}
	}
	return listed
}

// ClassOf returns the first list that has a number, or else whether it is new or returning.
func (f *Floor) ClassOf(number string) string {
	if customer := f.records.Customers[filedAs(number)]; customer != nil && !customer.TalkedAt.IsZero() {
		return cmp.Or(f.listed[number], ReturningCustomer)
	}
	return cmp.Or(f.listed[number], NewCustomer)
}

func (c *Change) customer(number string) (Customer, bool) {
	return latest(c.Customers, c.floor.records.Customers, filedAs(number))
}

// usesHistory reports whether the queue treats a caller differently for an earlier conversation.
func (q *Queue) usesHistory() bool {
	_, forNew := q.Classes[NewCustomer]
	_, forReturning := q.Classes[ReturningCustomer]
	return q.LastAgent > 0 || forNew || forReturning
}

func (c *Change) remember(ct *Contact, outcome Outcome, at time.Time) {
	customer, known := c.customer(ct.Caller)
	var life time.Duration
	switch q := c.queue(ct.Queue); {
	case ct.Phase == Talking && c.floor.index.remembers:
		customer.Agent, customer.TalkedAt, life = ct.ServedBy, at, cmp.Or(c.site().Remember, DefaultRemember)
	case ct.Chat == nil && ct.unanswered() && (outcome == Abandoned || outcome == Lost) && q.Resume > 0:
		customer.Queue, customer.Rank, customer.LeftAt, life = ct.Queue, ct.Rank, at, q.Resume
	}
	if life == 0 || !ct.identified() || !known && len(c.floor.records.Customers) >= maxCustomers {
		return
	}
	if until := at.Add(life); until.After(customer.ForgetAt) {
		customer.ForgetAt = until
	}
	c.Customers[filedAs(ct.Caller)] = &customer
}

// resume gives a caller the place that they lately gave up, or that their callback holds.
func (c *Change) resume(ct *Contact, q *Queue) {
	take := func(rank time.Time) {
		if rank.Before(ct.Rank) {
			ct.Rank = rank
		}
	}
	if customer, _ := c.customer(ct.Caller); ct.Chat == nil && customer.Queue == q.Name && ct.JoinedAt.Sub(customer.LeftAt) <= q.Resume {
		take(customer.Rank)
		customer.Queue, customer.Rank, customer.LeftAt = "", time.Time{}, time.Time{}
		c.Customers[filedAs(ct.Caller)] = &customer
	}
	if callback := c.cancelCallback(ct, ct.JoinedAt); callback != nil {
		take(callback.Rank)
	}
}
