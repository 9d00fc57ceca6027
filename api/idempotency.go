package api

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
)

const (
	idempotencyHeader = "Idempotency-Key"
	replayedHeader    = "Idempotent-Replayed"
	maxKeyLength      = 255
	// keyLife is short because every process keeps every key in memory.
	keyLife = time.Hour
	// maxKeysEach keeps one account from using up its tenant's.
	maxKeysEach = 10_000
	// attemptLife is how long a request keeps its key from a repeat, which then takes its node for dead.
	attemptLife = 30 * time.Second
	// repeatWait is how long a repeat waits for the first request's answer. It outlasts wishTimeout.
	repeatWait = 8 * time.Second
	repeatPoll = 25 * time.Millisecond
)

// attempts is keyed by accountID, a slash, and a seal of the key.
var attempts = acd.Table[attempt]{Name: "idempotency key", Limit: 100_000}

// An attempt is one request's hold on a key. Its first change marks it Done in the same commit, and is
// refused if another attempt has the key by then. So a change is made once, whichever node dies when.
type attempt struct {
	ID      string    `json:"id"`
	Request []byte    `json:"request"`
	Began   time.Time `json:"began"`
	Done    bool      `json:"done,omitempty"`
	// Over means that no Answer will come but the one that it has.
	Over   bool   `json:"over,omitempty"`
	Answer []byte `json:"answer,omitempty"`
	// Made is the id of what the request made, if its route answers repeats itself.
	Made string `json:"made,omitempty"`
}

func (a attempt) running(now time.Time) bool { return !a.Over && now.Sub(a.Began) < attemptLife }

var errUnderWay = huma.ErrorWithHeaders(huma.Error409Conflict("a request with this Idempotency-Key is under way; repeat it shortly"), http.Header{"Retry-After": {"1"}})

func describeIdempotency(op *huma.Operation) {
	op.Parameters = append(op.Parameters, &huma.Param{
		Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxKeyLength)},
		Description: "For an hour, a repeat with the same key and credential gets the first answer, and does nothing.",
	})
}

// A keyed request is one that has an Idempotency-Key.
type keyed struct {
	tenant       *acd.Tenant
	vault        vault
	account, key string
	attempt      attempt
	// made is what the request is making, or what it made the first time if it is a repeat.
	made   string
	repeat bool
}

type keyedKey struct{}

// makes is for a route whose one change makes something that outlives its request, such as a job. The id is stored
// in that very commit, so no crash can lose it. A repeat then reaches the route, and gets the first id from here.
func makes(ctx context.Context, id string) (first string, repeat bool, err error) {
	k, has := ctx.Value(keyedKey{}).(*keyed)
	if !has {
		return "", false, invalid(errors.New("this needs an Idempotency-Key header, so that a repeat costs nothing"))
	}
	if !k.repeat {
		k.made = id
	}
	return k.made, k.repeat, nil
}

// once serves a request unless its key has been used, and then gives the answer that it had.
func (s *server) once(w http.ResponseWriter, r *http.Request, pattern string) error {
	ctx, key := r.Context(), r.Header.Get(idempotencyHeader)
	if len(key) > maxKeyLength {
		return invalid(fmt.Errorf("%s is longer than %d bytes", idempotencyHeader, maxKeyLength))
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return huma.Error400BadRequest("the body could not be read")
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body)) // The route refuses one that is too long, or takes it whole.
	t, err := s.findTenant(ctx, Scope{r.URL.Query().Get("tenant")})
	if err != nil {
		return err
	}
	who := callerOf(ctx)
	k := keyed{tenant: t, vault: newVault(who.secret, key), account: accountID(who.Kind, who.Name) + "/"}
	k.key = fmt.Sprintf("%s%x", k.account, k.vault.seal("key")[:16])
	k.attempt = attempt{ID: rand.Text(), Request: k.vault.seal(r.URL.EscapedPath() + "?" + r.URL.Query().Encode() + "\n" + string(body))}

	if line := s.lines[pattern]; line != nil {
		select {
		case line <- struct{}{}:
			defer func() { <-line }()
		case <-ctx.Done():
			return acd.ErrUnavailable
		}
	}
	ctx = context.WithValue(ctx, keyedKey{}, &k)
	earlier, err := k.claim(ctx)
	switch {
	case err != nil:
		return err
	case earlier != nil && earlier.Made != "":
		k.made, k.repeat = earlier.Made, true
		w.Header().Set(replayedHeader, "true")
		s.mux.ServeHTTP(w, r.WithContext(ctx))
		return nil
	case earlier != nil:
		return k.vault.replay(w, earlier.Answer)
	}
	// A client that hangs up will be back for the answer, so the work goes on without it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptLife)
	defer cancel()
	answer := &recorder{ResponseWriter: w}
	s.mux.ServeHTTP(answer, r.WithContext(acd.WithRider(ctx, k.ride)))
	k.finish(ctx, answer)
	return nil
}

// claim takes the key, or returns the attempt that has done the work.
func (k *keyed) claim(ctx context.Context) (earlier *attempt, err error) {
	for deadline := time.Now().Add(repeatWait); ; {
		err = k.tenant.Transact(ctx, func(tx *acd.Tx) error {
			held, used := attempts.Get(tx.Rows, k.key)
			switch earlier = nil; {
			case !used:
				room := maxKeysEach
				for range attempts.Keys(tx.Rows, k.account) {
					room--
				}
				if room <= 0 {
					return tooSoon(fmt.Sprintf("this account has used %d idempotency keys within an hour", maxKeysEach), time.Minute)
				}
			case !bytes.Equal(held.Request, k.attempt.Request):
				return invalid(errors.New("this Idempotency-Key was used for another request"))
			case held.running(tx.Rows.Now()):
				return errUnderWay
			case held.Done:
				earlier = &held
				return nil
			}
			k.attempt.Began = tx.Rows.Now()
			return k.put(tx, k.attempt)
		})
		for errors.Is(err, errUnderWay) && k.busy() {
			if time.Now().After(deadline) || ctx.Err() != nil {
				return nil, err
			}
			time.Sleep(repeatPoll)
		}
		if !errors.Is(err, errUnderWay) {
			return earlier, err
		}
	}
}

func (k *keyed) busy() bool {
	rows := k.tenant.PeekRows()
	held, used := attempts.Get(rows, k.key)
	return used && held.running(rows.Now())
}

func (k *keyed) put(tx *acd.Tx, a attempt) error {
	return attempts.PutUntil(tx, k.key, a, a.Began.Add(keyLife))
}

func (k *keyed) ride(tx *acd.Tx) error {
	if tx.Empty() || tx.Tenant != k.tenant.Name() {
		return nil
	}
	held, _ := attempts.Get(tx.Rows, k.key)
	if held.ID != k.attempt.ID {
		return errUnderWay
	}
	held.Done, held.Over, held.Made = true, k.made != "", k.made
	return k.put(tx, held)
}

// finish keeps the answer of a request that has succeeded or changed something, and frees the key of any other.
func (k *keyed) finish(ctx context.Context, answer *recorder) {
	locked := k.vault.lock(answer)
	_ = k.tenant.Transact(ctx, func(tx *acd.Tx) error { // If this fails, the attempt runs out, and the tenant has logged why.
		held, _ := attempts.Get(tx.Rows, k.key)
		switch {
		case held.ID != k.attempt.ID || held.Over:
			return nil
		case !held.Done && answer.Status >= http.StatusBadRequest:
			return attempts.PutUntil(tx, k.key, attempt{}, tx.Rows.Now()) // A deletion would leave a tombstone.
		}
		held.Done, held.Over, held.Answer = true, true, locked
		return k.put(tx, held)
	})
}
