package history

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"holdfast/analytics/database"
)

// An AuditEntry says who changed or listened to what.
type AuditEntry struct {
	Time   time.Time      `json:"time"`
	Actor  string         `json:"actor"`
	Role   string         `json:"role"`
	Action string         `json:"action" doc:"The operation's id."`
	Target string         `json:"target"`
	Detail map[string]any `json:"detail,omitempty"`

	id string
}

// erasedText takes the place of a customer's number or key.
const erasedText = "[erased]"

var (
	// mention is a contact's key, or a number too long to be an agent's or a queue's. One with spaces or dashes
	// may be several, so its parts are tried too.
	mention     = regexp.MustCompile(`\+?\d+:[\w-]+(@\d+)?|\+?\(?\d([ ().-]{0,3}\d){6,}`)
	partMention = regexp.MustCompile(`\+?\d{7,}`)
	// chatKey begins with a customer's id, which may be any text.
	chatKey = regexp.MustCompile(`(?s)^.+:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// scrub removes the customers that a test picks from the target and the detail. The test is also given "", which is nobody.
func (e *AuditEntry) scrub(tenant string, erased func(customer string) bool) {
	replace := func(text string) string {
		if number, _, _ := strings.Cut(text, ":"); erased(Customer(tenant, number)) {
			return erasedText
		}
		return text
	}
	var walk func(field string, value any) any
	walk = func(field string, value any) any {
		switch value := value.(type) {
		case string:
			if field == "number" {
				value = replace(value)
			}
			if key := chatKey.FindString(value); erased(CustomerOf(tenant, CallerOf(key))) {
				value = erasedText + value[len(key):]
			} else if field == "customer" && erased(CustomerOf(tenant, value)) {
				value = erasedText
			}
			return partMention.ReplaceAllStringFunc(mention.ReplaceAllStringFunc(value, replace), replace)
		case []any:
			for i := range value {
				value[i] = walk(field, value[i])
			}
		case map[string]any:
			for field := range value {
				value[field] = walk(field, value[field])
			}
		}
		return value
	}
	e.Target = walk("", e.Target).(string)
	walk("", e.Detail)
}

// tags returns one for each customer whom the entry may name.
func (e *AuditEntry) tags(tenant string) map[tag]bool {
	tags := map[tag]bool{}
	e.scrub(tenant, func(customer string) bool {
		if customer != "" {
			tags[tag{mentionTag(customer), micro(e.Time)}] = true
		}
		return false
	})
	return tags
}

// recordAudit stores entries without the customers who were erased after them. That gives
// the same row however often it is done, so it also serves to erase a stored entry.
func (w *writer) recordAudit(entries []AuditEntry) error {
	var customers []string
	for i := range entries {
		for t := range entries[i].tags(w.tenant) {
			customers = append(customers, strings.TrimPrefix(t.text, mentionTag("")))
		}
	}
	erased, err := w.erasures(customers)
	if err != nil {
		return err
	}
	rows, tags := map[string][]any{}, [][]any{}
	for _, e := range entries {
		at := micro(e.Time)
		e.scrub(w.tenant, func(customer string) bool { return at <= erased[customer] })
		for t := range e.tags(w.tenant) {
			tags = append(tags, []any{w.tenant, t.text, t.at, e.id})
		}
		detail, _ := json.Marshal(e.Detail) // It came from JSON.
		rows[e.id] = []any{w.tenant, at, e.id, name(e.Actor), name(e.Role), name(e.Action), database.Storable(e.Target, maxText), string(detail)}
	}
	err = w.Insert("audit (tenant, at, id, actor, role, action, target, detail)", slices.Collect(maps.Values(rows)), database.Replacing("tenant, at, id", "target", "detail"))
	if err != nil {
		return err
	}
	return w.tag(tags)
}

// eachEntry reads the entries that the rest of a query, from WHERE on, picks.
func (t *tx) eachEntry(use func(AuditEntry), rest string, args ...any) error {
	var e AuditEntry
	var at int64
	var detail []byte
	return t.Each([]any{&at, &e.id, &e.Actor, &e.Role, &e.Action, &e.Target, &detail}, func() {
		e.Time, e.Detail = moment(at), nil
		_ = json.Unmarshal(detail, &e.Detail) // An entry is worth showing without it.
		use(e)
	}, "SELECT at, id, actor, role, action, target, detail FROM audit"+rest, args...)
}

// An AuditSearch finds the entries that meet all that it names.
type AuditSearch struct {
	Tenant string
	Page
	Actor, Action, Target string
}

// Audit lists entries, and returns the next page's cursor.
func (db *DB) Audit(ctx context.Context, s AuditSearch) (entries []AuditEntry, next string, err error) {
	var w database.Where
	w.Add("tenant = ?", s.Tenant)
	for _, filter := range [][2]string{{"actor", s.Actor}, {"action", s.Action}, {"target", s.Target}} {
		if filter[1] != "" {
			w.Add(filter[0]+" = ?", database.Storable(filter[1], maxText))
		}
	}
	rest, err := w.Page(s.Page, "at", "id")
	if err != nil {
		return nil, "", err
	}
	entries = []AuditEntry{}
	var p database.Pager
	err = db.view(ctx, func(t *tx) error {
		return t.eachEntry(func(e AuditEntry) {
			if p.At, p.ID = micro(e.Time), e.id; p.Fits(s.Limit) {
				entries = append(entries, e)
			}
		}, rest, w.Args...)
	})
	return entries, p.Next, err
}
