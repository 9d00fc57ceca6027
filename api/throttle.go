package api

import (
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
)

// guesses holds when each allowance will be whole again. It has no limit, which would
// lock everyone out: every row costs a hash, so the hashers bound how many there are.
var guesses = acd.Table[time.Time]{Name: "guess"}

// An allowance is a number of wrong passwords, of which one is forgiven at each interval.
type allowance struct {
	key      string
	tries    int
	interval time.Duration
}

// allowances says what an attempt on an account draws on. A browser that has signed in to it before draws on one that
// no stranger can spend. One address spends more slowly than all strangers regain, so it cannot lock the others out.
func allowances(account, stranger string) []allowance {
	if stranger == "" {
		return []allowance{{account + "/known", 10, time.Minute}}
	}
	return []allowance{{account + "/from/" + stranger, 5, 5 * time.Minute}, {account + "/strangers", 20, time.Minute}}
}

// wait says how long it is until the allowance has a try in it.
func (a allowance) wait(rows acd.Rows) time.Duration {
	whole, spent := guesses.Get(rows, a.key)
	if !spent {
		return 0
	}
	return max(0, whole.Sub(rows.Now())-time.Duration(a.tries-1)*a.interval)
}

// spend takes tries from the allowance, or gives them back, and reports whether it is then empty.
func (a allowance) spend(tx *acd.Tx, tries int) (empty bool) {
	whole, spent := guesses.Get(tx.Rows, a.key)
	if !spent {
		whole = tx.Rows.Now()
	}
	whole = whole.Add(time.Duration(tries) * a.interval)
	_ = guesses.PutUntil(tx, a.key, whole, whole) // The table has no limit.
	return whole.Sub(tx.Rows.Now()) > time.Duration(a.tries-1)*a.interval
}

func throttled(rows acd.Rows, all []allowance) error {
	var wait time.Duration
	for _, a := range all {
		wait = max(wait, a.wait(rows))
	}
	if wait > 0 {
		return tooSoon("there have been too many wrong passwords", wait)
	}
	return nil
}

func forgive(tx *acd.Tx, account string) {
	for key := range guesses.Keys(tx.Rows, account+"/") {
		guesses.Delete(tx, key)
	}
}

func tooSoon(why string, wait time.Duration) error {
	seconds := int(math.Ceil(wait.Seconds()))
	return huma.ErrorWithHeaders(huma.Error429TooManyRequests(fmt.Sprintf("%s; try again in %d s", why, seconds)),
		http.Header{"Retry-After": {strconv.Itoa(seconds)}})
}

// network names where a request comes from. Whoever has one IPv6 address has its whole /64.
func network(remote string) string {
	from, _ := netip.ParseAddrPort(remote) // Those that are not IP share one name.
	address := from.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix.Addr().String()
}
