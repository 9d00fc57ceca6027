//go:build real

package loadtest

import (
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
)

// quiet is how long a test listens for a message that must not come.
const quiet = 300 * time.Millisecond

// A peer sends single SIP messages, including those that no phone would.
type peer struct {
	t    *testing.T
	conn *net.UDPConn
	addr string
}

func newPeer(t *testing.T, ip string) *peer {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.ParseIP(ip)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &peer{t, conn, conn.LocalAddr().String()}
}

// A message is SIP text, or empty if none came.
type message string

func (m message) headers(name string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^`+name+`: *(.*)\r$`).FindAllStringSubmatch(string(m), -1) {
		values = append(values, match[1])
	}
	return values
}

func (m message) header(name string) string { return strings.Join(m.headers(name), ", ") }

func (m message) is(start string) bool { return strings.HasPrefix(string(m), start) }

// status is a response's code, or else zero.
func (m message) status() (code int) {
	_, _ = fmt.Sscanf(string(m), "SIP/2.0 %d", &code)
	return code
}

// A request is sent by a user to a URI. Empty fields get the values of a new call.
type request struct {
	method, uri, user string
	to, callID        string
	sequence          int
	extra             []string
}

func (r request) with(headers ...string) request {
	r.extra = slices.Concat(r.extra, headers)
	return r
}

func (p *peer) write(to, text string) {
	_, err := p.conn.WriteToUDPAddrPort([]byte(text), netip.MustParseAddrPort(to))
	require.NoError(p.t, err)
}

// send returns the request's branch.
func (p *peer) send(to string, r request) string {
	branch, body := "z9hG4bK"+rand.Text(), ""
	if r.to == "" {
		r.to = "<" + r.uri + ">"
	}
	if r.callID == "" {
		r.callID = rand.Text()
	}
	if r.method == "INVITE" {
		// Audio comes to the same socket, and await passes over it.
		ip, port, _ := net.SplitHostPort(p.addr)
		body = fmt.Sprintf("v=0\r\no=- 1 1 IN IP4 %s\r\ns=-\r\nc=IN IP4 %[1]s\r\nt=0 0\r\nm=audio %s RTP/AVP 0\r\n", ip, port)
		r = r.with("Content-Type: application/sdp")
	}
	if !slices.ContainsFunc(r.extra, func(h string) bool { return strings.HasPrefix(h, "Contact:") }) {
		r = r.with(fmt.Sprintf("Contact: <sip:%s@%s>", r.user, p.addr))
	}
	p.write(to, strings.Join(slices.Concat([]string{
		fmt.Sprintf("%s %s SIP/2.0", r.method, r.uri),
		fmt.Sprintf("Via: SIP/2.0/UDP %s;branch=%s", p.addr, branch),
		fmt.Sprintf("From: <sip:%s@%s>;tag=peer", r.user, serverIP),
		"To: " + r.to, "Call-ID: " + r.callID, fmt.Sprint("CSeq: ", r.sequence+1, " ", r.method), "Max-Forwards: 70",
	}, r.extra, []string{fmt.Sprint("Content-Length: ", len(body)), "", body}), "\r\n"))
	return branch
}

// await returns the first message that is wanted, and discards those before it.
func (p *peer) await(patience time.Duration, wanted func(message) bool) message {
	require.NoError(p.t, p.conn.SetReadDeadline(time.Now().Add(patience)))
	packet := make([]byte, 1<<16)
	for {
		size, err := p.conn.Read(packet)
		if err != nil {
			return ""
		}
		if m := message(packet[:size]); wanted(m) {
			return m
		}
	}
}

func (p *peer) final(patience time.Duration, branch string) message {
	return p.await(patience, func(m message) bool { return m.status() >= 200 && strings.Contains(m.header("Via"), branch) })
}

// ask returns the final response to a request.
func (p *peer) ask(to string, r request) message { return p.final(testswitch.Patience, p.send(to, r)) }

// probe returns an error unless a server answers OPTIONS.
func (p *peer) probe(server string) error {
	if p.final(quiet, p.send(server, request{method: "OPTIONS", uri: "sip:" + server, user: "probe"})) == "" {
		return fmt.Errorf("%s is silent", server)
	}
	return nil
}

// receives waits for a request.
func (p *peer) receives(method string) message {
	p.t.Helper()
	m := p.await(testswitch.Patience, func(m message) bool { return m.is(method + " ") })
	require.NotEmpty(p.t, m, "no %s came", method)
	return m
}

// hearsNothing passes over the proxy's probes.
func (p *peer) hearsNothing() {
	p.t.Helper()
	require.Empty(p.t, p.await(quiet, func(m message) bool { return !strings.Contains(m.header("From"), "sip:probe@") }))
}

func (p *peer) respond(to string, request message, status int) {
	text := fmt.Sprintf("SIP/2.0 %d Status\r\n", status)
	for _, name := range []string{"Via", "Record-Route", "From", "To", "Call-ID", "CSeq"} {
		for _, value := range request.headers(name) {
			if name == "To" && !strings.Contains(value, ";tag=") {
				value += ";tag=answer"
			}
			text += name + ": " + value + "\r\n"
		}
	}
	p.write(to, text+"Contact: <sip:peer@"+p.addr+">\r\nContent-Length: 0\r\n\r\n")
}

// signed sends a request, and returns it with the answer to the digest challenge that it met.
func (p *peer) signed(to string, r request, user, password string) request {
	p.t.Helper()
	response := p.ask(to, r)
	challenge, header := response.header("WWW-Authenticate"), "Authorization"
	if response.status() == 407 {
		challenge, header = response.header("Proxy-Authenticate"), "Proxy-Authorization"
	}
	match := regexp.MustCompile(`realm="(.*?)".*nonce="(.*?)"`).FindStringSubmatch(challenge)
	require.NotNil(p.t, match, "no challenge in %q", response)
	digest := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	answer := digest(digest(user, match[1], password), match[2], "00000001", "peer", "auth", digest(r.method, r.uri))
	return r.with(fmt.Sprintf(`%s: Digest username=%q, realm=%q, nonce=%q, uri=%q, qop=auth, nc=00000001, cnonce="peer", response=%q`,
		header, user, match[1], match[2], r.uri, answer))
}
