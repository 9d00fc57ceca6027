// Package webhook posts a tenant's events to its endpoints, signed as the
// Standard Webhooks specification says.
//
// Each hook is a reader of the tenant's log, with a cursor of its own. So the
// log is the queue, nothing is copied for a hook, and none waits for another.
// It is the log even where there is Kafka, whose topic mixes every tenant, and
// where a hook's place would have to be committed back to the store.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"holdfast/acd"
)

// MaxHooks bounds a tenant's hooks, each of which reads its whole log.
const MaxHooks = 10

const (
	secretPrefix = "whsec_"
	readerPrefix = "webhook/"
)

// ErrNoHook means that the tenant has no webhook with that id.
var ErrNoHook = errors.New("no such webhook")

var (
	hooks = acd.Table[Hook]{Name: "webhook", Limit: MaxHooks}
	// Statuses are apart, so that delivering does not put the secret in the log again and again.
	statuses = acd.Table[Status]{Name: "webhook-status"}
)

// Settings are what an admin chooses.
type Settings struct {
	URL         string `json:"url"`
	Description string `json:"description,omitempty"`
	// Types are types of event, or prefixes that end in "*". None means all.
	Types    []string `json:"types,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
	// SkipRefused is the admin's to choose, since no trial can tell a bad event from every fault of the endpoint's.
	SkipRefused bool `json:"skip_refused,omitempty"`
}

// A Hook is one endpoint.
type Hook struct {
	Settings
	ID        string    `json:"id"`
	Secret    string    `json:"secret"`
	CreatedAt time.Time `json:"created_at"`
	// From is the head of the log when it was made.
	From acd.Position `json:"from"`
	// Version changes with every edit.
	Version string `json:"version"`
}

// A Status says how delivery fares.
type Status struct {
	// DeliveredAt lags by up to statusInterval.
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	Failure     *Failure  `json:"failure,omitempty"`
	// Skipped counts the events that it has gone on without.
	Skipped     int   `json:"skipped,omitempty"`
	LastSkipped *Skip `json:"last_skipped,omitempty"`
}

// A Failure is a spell in which the endpoint has taken nothing.
type Failure struct {
	Since    time.Time `json:"since"`
	Attempts int       `json:"attempts"`
	Error    string    `json:"error"`
	// Next is zero once it is given up.
	Next time.Time `json:"next,omitzero"`
}

// The states of a hook.
const (
	Working  = "working"
	Failing  = "failing"
	GivenUp  = "given_up"
	Disabled = "disabled"
)

func stateOf(h Hook, s Status) string {
	switch {
	case h.Disabled:
		return Disabled
	case s.Failure == nil:
		return Working
	case s.Failure.Next.IsZero():
		return GivenUp
	}
	return Failing
}

// A Standing is a hook, and how it fares.
type Standing struct {
	Hook
	Status
	State string
	// Backlog counts the commits that it has yet to be offered.
	Backlog uint64
}

// List returns a tenant's hooks, by id.
func List(ctx context.Context, t *acd.Tenant) (list []Standing, err error) {
	rows, err := t.Rows(ctx)
	if err != nil {
		return nil, err
	}
	for id, h := range hooks.All(rows, "") {
		at, err := h.place(ctx, t)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", acd.ErrUnavailable, err)
		}
		status, _ := statuses.Get(rows, id)
		list = append(list, Standing{Hook: h, Status: status, State: stateOf(h, status), Backlog: t.Behind(at)})
	}
	return list, nil
}

// place returns how far delivery has got.
func (h Hook) place(ctx context.Context, t *acd.Tenant) (acd.Position, error) {
	at, err := t.Cursor(ctx, readerPrefix+h.ID)
	if at.Seq == 0 {
		at = h.From
	}
	return at, err
}

// New returns a hook with an id and a secret of its own.
func New(s Settings) Hook {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It cannot fail.
	return Hook{Settings: s, ID: strings.ToLower(rand.Text()[:12]), Secret: secretPrefix + base64.StdEncoding.EncodeToString(key), Version: uuid.NewString()}
}

// Add stores a new hook, which hears of what happens from now on.
func Add(tx *acd.Tx, h Hook) (Standing, error) {
	h.CreatedAt, h.From = tx.Rows.Now(), tx.After
	// Every later write to the status then conflicts with an edit or a deletion, which write it too.
	return Standing{Hook: h, State: stateOf(h, Status{})}, cmp.Or(hooks.Put(tx, h.ID, h), statuses.Put(tx, h.ID, Status{}))
}

// Edit changes a hook's settings and forgives its failures, so that it is tried again at once.
func Edit(tx *acd.Tx, id string, s Settings) (was Hook, err error) {
	was, found := hooks.Get(tx.Rows, id)
	if !found {
		return was, ErrNoHook
	}
	h := was
	h.Settings, h.Version = s, uuid.NewString()
	status, _ := statuses.Get(tx.Rows, id)
	status.Failure = nil
	return was, errors.Join(hooks.Put(tx, id, h), statuses.Put(tx, id, status))
}

// Delete removes a hook, with whatever it had yet to be sent.
func Delete(tx *acd.Tx, id string) error {
	if !hooks.Delete(tx, id) {
		return ErrNoHook
	}
	statuses.Delete(tx, id)
	return nil
}
