package api

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"runtime"
	"sync"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	// These are OWASP's settings for Argon2id.
	hashPasses = 2
	hashKiB    = 19 << 10
	hashSize   = 32

	// maxHashers bounds the memory of hashing. It also gets at most a quarter of the cores, and one at least.
	maxHashers = 4
	// maxStrangers bounds the sign-ins that wait from browsers that have not signed in before.
	maxStrangers = 64
	// maxWaitingEach bounds those that wait from one stranger's address, or from one known account.
	maxWaitingEach = 16
	hashWait       = 10 * time.Second
)

// A password is an Argon2id hash, with the settings that made it.
type password struct {
	Passes uint32 `json:"passes"`
	KiB    uint32 `json:"kib"`
	Salt   string `json:"salt"`
	Key    []byte `json:"key"`
}

// unsetPassword matches nothing, and takes as long as any other to say so.
func unsetPassword() password { return password{Passes: hashPasses, KiB: hashKiB, Salt: rand.Text()} }

func (p password) derive(text string) []byte {
	// One password can be typed as different code points.
	return argon2.IDKey([]byte(norm.NFKC.String(text)), []byte(p.Salt), p.Passes, p.KiB, 1, hashSize)
}

func (p password) matches(text string) bool {
	return subtle.ConstantTimeCompare(p.derive(text), p.Key) == 1
}

// seal returns a text that nobody can make without the hash, and that tells nothing of it.
func (p password) seal(purpose string) string {
	return hex.EncodeToString(vault(p.Key).seal(purpose))
}

// An asker is a stranger's network, or else an account that has shown who it is.
type asker struct{ stranger, account string }

// hashers rations hashing, so that sign-ins cannot starve routing, nor strangers those who are known.
type hashers struct {
	slots chan struct{}

	mu        sync.Mutex
	strangers int
	waiting   map[asker]int
}

func newHashers() *hashers {
	return &hashers{slots: make(chan struct{}, min(maxHashers, max(1, runtime.GOMAXPROCS(0)/4))), waiting: map[asker]int{}}
}

var errHashersBusy = tooSoon("too many people are signing in", time.Second)

// do waits for a turn.
func (h *hashers) do(ctx context.Context, who asker, work func() error) error {
	defer h.count(who, -1)
	if !h.count(who, 1) {
		return errHashersBusy
	}
	ctx, cancel := context.WithTimeout(ctx, hashWait)
	defer cancel()
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
		return work()
	case <-ctx.Done():
		return errHashersBusy
	}
}

func (h *hashers) count(who asker, change int) (room bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiting[who] += change; h.waiting[who] == 0 {
		delete(h.waiting, who)
	}
	if who.stranger != "" {
		h.strangers += change
	}
	return h.waiting[who] <= maxWaitingEach && (who.stranger == "" || h.strangers <= maxStrangers)
}

// hash hashes a new password for the request's principal.
func (h *hashers) hash(ctx context.Context, text string) (password, error) {
	p, by := unsetPassword(), principalOf(ctx)
	err := h.do(ctx, asker{account: by.Tenant + "/" + by.actor()}, func() error {
		p.Key = p.derive(text)
		return nil
	})
	return p, err
}
