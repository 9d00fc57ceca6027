package esl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/percipia/eslgo"
	"github.com/percipia/eslgo/command"
)

// inboundTimeout is short, since one frozen switch holds up the repair of all.
const inboundTimeout = time.Second

// How a switch refuses a connection.
var (
	ErrPassword = errors.New("the switch refused the password")
	ErrACL      = errors.New("the switch's apply-inbound-acl does not allow this host")
)

// An Address is a switch's inbound socket. It prints without its password.
type Address struct {
	hostPort string
	// passwords holds the readings of the URL's password: percent-decoded, and as typed.
	passwords []string
}

// ParseAddress reads esl://:PASSWORD@HOST:PORT. The password may hold any
// character that the protocol can carry, percent-encoded or not. Errors never repeat it.
func ParseAddress(text string) (Address, error) {
	rest, hasScheme := strings.CutPrefix(text, "esl://:")
	at := strings.LastIndex(rest, "@")
	if !hasScheme || at < 1 || !isAddress(rest[at+1:]) {
		return Address{}, errors.New("a switch must be given as esl://:PASSWORD@HOST:PORT")
	}
	a := Address{hostPort: rest[at+1:], passwords: []string{rest[:at]}}
	if decoded, err := url.PathUnescape(rest[:at]); err == nil && decoded != rest[:at] {
		a.passwords = slices.Insert(a.passwords, 0, decoded)
	}
	a.passwords = slices.DeleteFunc(a.passwords, func(p string) bool { return strings.ContainsAny(p, "\r\n\x00") })
	if len(a.passwords) == 0 {
		return Address{}, fmt.Errorf("the password of switch %s holds a line break, which ESL cannot carry", a)
	}
	return a, nil
}

func (a Address) String() string { return a.hostPort }

// dial opens an authenticated socket.
func (a Address) dial(ctx context.Context) (c *conn, err error) {
	for _, password := range a.passwords {
		if c, err = a.dialWith(ctx, password); !errors.Is(err, ErrPassword) {
			break
		}
	}
	return c, err
}

func (a Address) dialWith(ctx context.Context, password string) (*conn, error) {
	socket, err := (&net.Dialer{Timeout: inboundTimeout}).DialContext(ctx, "tcp", a.hostPort)
	if err != nil {
		return nil, err
	}
	c := newConn(socket, inboundTimeout)
	reply, err := c.expect(eslgo.TypeAuthRequest, "text/rude-rejection")
	if err == nil && reply.header("Content-Type") != eslgo.TypeAuthRequest {
		err = ErrACL
	}
	if err == nil {
		reply, err = c.send(command.Auth{Password: password})
	}
	if err == nil && !strings.HasPrefix(reply.header("Reply-Text"), "+OK") {
		err = ErrPassword
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}
