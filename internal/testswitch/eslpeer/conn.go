// Package eslpeer is a bare event socket client for scripting a switch in
// tests. It shares no code with the node, so that it can judge what the node assumes.
package eslpeer

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"slices"
	"time"
)

// patience bounds each wait for the switch.
const patience = 10 * time.Second

// A Conn is an event socket of either direction. It is for one goroutine.
type Conn struct {
	conn   net.Conn
	reader *bufio.Reader
	unread []Frame
}

// New wraps a connection that the switch has opened.
func New(conn net.Conn) *Conn { return &Conn{conn: conn, reader: bufio.NewReader(conn)} }

// Login opens an inbound socket.
func Login(address, password string) (*Conn, error) {
	conn, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return nil, err
	}
	c := New(conn)
	if err := c.login(password); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) login(password string) error {
	if _, err := c.Await("Content-Type", "auth/request"); err != nil {
		return err
	}
	reply, err := c.Command("auth " + password)
	if err == nil && !reply.Matches("Reply-Text", "+OK accepted") {
		return fmt.Errorf("auth: %s", reply.Get("Reply-Text"))
	}
	return err
}

// Close hangs up without a word, as a dying process does.
func (c *Conn) Close() { _ = c.conn.Close() }

// Write sends bytes as they are.
func (c *Conn) Write(text string) error {
	_, err := io.WriteString(c.conn, text)
	return err
}

// Command sends a command, with any header lines, and returns its reply.
func (c *Conn) Command(command string) (Frame, error) {
	if err := c.Write(command + "\r\n\r\n"); err != nil {
		return Frame{}, err
	}
	return c.Take(Frame.IsReply)
}

// Await takes the first frame that has these headers, given as name, value, name, value.
func (c *Conn) Await(headers ...string) (Frame, error) {
	return c.Take(func(f Frame) bool { return f.Matches(headers...) })
}

// Take returns the first frame that is wanted, and keeps the others for later.
func (c *Conn) Take(wanted func(Frame) bool) (Frame, error) {
	if i := slices.IndexFunc(c.unread, wanted); i >= 0 {
		f := c.unread[i]
		c.unread = slices.Delete(c.unread, i, i+1)
		return f, nil
	}
	if err := c.conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return Frame{}, err
	}
	for {
		f, err := ReadFrame(c.reader)
		if err != nil || wanted(f) {
			return f, err
		}
		c.unread = append(c.unread, f)
	}
}

// Unread returns the frames that have been passed over so far.
func (c *Conn) Unread() []Frame { return c.unread }
