package esl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"go.uber.org/zap"

	"holdfast/routing"
)

// maxLookupReply bounds what is read of the site's answer.
const maxLookupReply = 64 << 10

// lookups asks sites for their callers' classes.
type lookups struct {
	mu sync.Mutex
	// inFlight counts the requests of each tenant.
	inFlight map[string]int
}

// A redirect is not followed: the configuration names the one place that a caller's number may go.
var lookupClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// reserve takes one of a tenant's places, or reports that there is none. The caller is never made to wait for one.
func (l *lookups) reserve(tenant string, limit int) (release func(), ok bool) {
	change := func(by int) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.inFlight == nil {
			l.inFlight = map[string]int{}
		}
		if by > 0 && l.inFlight[tenant] >= limit {
			return false
		}
		l.inFlight[tenant] += by
		return true
	}
	return func() { change(-1) }, change(1)
}

// lookUp asks the site for the class of a caller who is on no list. The call goes on meanwhile, and takes the answer when it comes.
func (c *call) lookUp(ctx context.Context) {
	rules, unlisted := c.tenant.Config().Site.Lookup, c.state.Class == routing.NewCustomer || c.state.Class == routing.ReturningCustomer
	if rules == nil || !unlisted || !routing.Identifies(c.state.Caller) {
		return
	}
	results := c.node.looked
	release, ok := c.node.lookups.reserve(c.tenant.Name(), rules.Concurrency)
	if !ok {
		results.WithLabelValues("skipped").Inc()
		return
	}
	answer, log := make(chan string, 1), c.log
	address := strings.NewReplacer("{number}", queryText(c.state.Caller), "{dialled}", queryText(c.state.Dialled)).Replace(rules.URL)
	c.class = answer
	go func() {
		defer release()
		ctx, cancel := context.WithTimeout(ctx, rules.Timeout)
		defer cancel()
		class, err := fetchClass(ctx, address)
		if err != nil {
			results.WithLabelValues("failed").Inc()
			log.Warn("the customer lookup failed", zap.Error(err))
			return
		}
		if results.WithLabelValues("answered").Inc(); class != "" {
			answer <- class
		}
	}()
}

// queryText is safe in a URL's path and in its query.
func queryText(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func fetchClass(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var response *http.Response
	if err == nil {
		response, err = lookupClient.Do(request)
	}
	if failure, is := errors.AsType[*url.Error](err); is {
		err = failure.Err // The URL may hold a key.
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }() // All that matters has been read.
	var reply struct{ Class string }
	switch response.StatusCode {
	case http.StatusOK:
		if err = json.NewDecoder(io.LimitReader(response.Body, maxLookupReply)).Decode(&reply); err == nil && reply.Class != "" {
			err = routing.CheckName(reply.Class)
		}
	case http.StatusNotFound, http.StatusNoContent:
	default:
		err = fmt.Errorf("status %d", response.StatusCode)
	}
	return reply.Class, err
}

// reclassify takes the lookup's answer.
func (c *call) reclassify() error {
	class := c.newClass
	if c.newClass = ""; c.state.Final() {
		return nil
	}
	c.state.Class = class
	c.report()
	if c.state.Queue == "" { // Joining will store it.
		return nil
	}
	_, err := c.act(c.mine().set(c.state.assignment()))
	return err
}
