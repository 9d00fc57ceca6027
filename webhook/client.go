package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// attemptTimeout is the least that the specification recommends.
	attemptTimeout = 15 * time.Second
	// maxResponse bounds an answer's headers, and what is read of its body to keep the connection.
	maxResponse = 64 << 10
	// maxError bounds the words of an error, some of which the endpoint chooses.
	maxError = 300
)

// A Client makes single attempts, within reach.
type Client struct {
	reach         reach
	secure, plain *http.Transport
	timeout       time.Duration
}

// NewClient returns a client for public addresses and the allowed ones.
func NewClient(allowed []netip.Prefix) *Client {
	r := reach{allowed, net.InterfaceAddrs}
	// A bare transport follows no redirect and takes no proxy, either of which would get round the check.
	transport := func(secure bool) *http.Transport {
		dialer := &net.Dialer{Timeout: attemptTimeout, Control: func(_, address string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return r.checkAddress(to.Addr(), secure)
		}}
		return &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: attemptTimeout, IdleConnTimeout: time.Minute,
			MaxIdleConnsPerHost: lanes, MaxResponseHeaderBytes: maxResponse, DisableCompression: true,
		}
	}
	return &Client{reach: r, secure: transport(true), plain: transport(false), timeout: attemptTimeout}
}

// Close closes the idle connections.
func (c *Client) Close() error {
	c.secure.CloseIdleConnections()
	c.plain.CloseIdleConnections()
	return nil
}

// Check returns the settings as they are to be stored, or says what is wrong with them.
func (c *Client) Check(s Settings) (_ Settings, err error) {
	s.URL = strings.TrimSpace(s.URL)
	if err := c.reach.checkURL(s.URL); err != nil {
		return s, fmt.Errorf("url: %w", err)
	}
	s.Types, err = tidyTypes(s.Types)
	return s, err
}

// An Attempt is what came of one request.
type Attempt struct {
	// Status is zero if there was no answer.
	Status int
	// Error is empty if the endpoint took the event. It quotes neither the URL nor the answer's body.
	Error      string
	retryAfter time.Duration
}

// Test sends the hook one event of the type holdfast.webhook.test, which goes nowhere else.
func (c *Client) Test(ctx context.Context, tenant string, h Hook) Attempt {
	return c.post(ctx, h, testEvent(tenant, h))
}

func testEvent(tenant string, h Hook) acd.Event {
	test := routing.Event{Type: testType, Subject: h.ID, Time: time.Now().UTC(), Data: eventData{Webhook: h.ID}}
	return acd.NewEvents(tenant, uuid.NewString(), []routing.Event{test})[0]
}

// RoundTrip sends any request, if its address is within reach.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" {
		return c.secure.RoundTrip(request)
	}
	return c.plain.RoundTrip(request)
}

func (c *Client) post(ctx context.Context, h Hook, e acd.Event) Attempt {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := signedRequest(ctx, h, e)
	if err != nil {
		return Attempt{Error: c.explain(err)}
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		return Attempt{Error: c.explain(err)}
	}
	_, _ = io.CopyN(io.Discard, response.Body, maxResponse) // The status has said it all.
	_ = response.Body.Close()
	a := Attempt{Status: response.StatusCode}
	if a.Status/100 != 2 {
		a.Error = strings.TrimSpace(fmt.Sprintf("it answered %d %s", a.Status, http.StatusText(a.Status)))
		if a.Status/100 == 3 {
			a.Error += ", and redirects are not followed"
		}
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
			a.retryAfter = time.Duration(seconds) * time.Second
		}
	}
	return a
}

func signedRequest(ctx context.Context, h Hook, e acd.Event) (*http.Request, error) {
	body, bodyErr := json.Marshal(e)
	request, err := NewRequest(ctx, h.URL, h.Secret, e.ID, body)
	if err := errors.Join(bodyErr, err); err != nil {
		return nil, err
	}
	Repeatable(request)
	return request, nil
}

// NewRequest returns a POST of JSON, signed as Standard Webhooks says.
func NewRequest(ctx context.Context, address, secret, id string, body []byte) (*http.Request, error) {
	key, keyErr := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err := errors.Join(keyErr, err); err != nil {
		return nil, err
	}
	stamp, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + stamp + "."))
	mac.Write(body)
	request.Header = http.Header{
		"Content-Type":      {"application/json"}, // Most frameworks parse nothing else by default.
		"User-Agent":        {"Holdfast"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {stamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	return request, nil
}

// Repeatable lets net/http try a request again when an idle connection turns out to be closed. The header is not sent.
func Repeatable(request *http.Request) { request.Header["Idempotency-Key"] = nil }

// explain leaves out the URL, which may hold a secret, and the cluster's own addresses.
func (c *Client) explain(err error) string {
	if _, is := errors.AsType[*net.DNSError](err); is {
		return "its name does not resolve"
	}
	if late, is := errors.AsType[net.Error](err); is && late.Timeout() {
		return fmt.Sprint("no answer within ", c.timeout)
	}
	if op, is := errors.AsType[*net.OpError](err); is {
		err = op.Err
	} else if bad, is := errors.AsType[*url.Error](err); is {
		err = bad.Err
	}
	text := err.Error()
	return strings.ToValidUTF8(text[:min(len(text), maxError)], "")
}
