package simswitch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"
)

const (
	// maxRequest is the real switch's limit.
	maxRequest = 10 << 20
	// maxUnsent is when a peer that reads nothing is cut off.
	maxUnsent = 64 << 20
	// lastWordsLimit bounds the final write to such a peer.
	lastWordsLimit = 5 * time.Second
)

// A request is one command from a peer.
type request struct {
	line    string
	headers map[string]string // by name in lower case
	body    string
}

func readRequest(r *bufio.Reader) (request, error) {
	var q request
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return q, err
		}
		if line = strings.TrimRight(line, "\r\n"); q.line == "" {
			q.line = line
			continue
		}
		if line == "" {
			break
		}
		if q.headers == nil {
			q.headers = map[string]string{}
		}
		name, value, _ := strings.Cut(line, ":")
		q.headers[strings.ToLower(name)] = strings.TrimLeft(value, " ")
	}
	length := leadingInt(q.headers["content-length"])
	if length < 0 || length > maxRequest {
		return q, errors.New("the request is too long")
	}
	body := make([]byte, length)
	_, err := io.ReadFull(r, body)
	q.body = string(body)
	return q, err
}

// A wire writes to a connection without ever making the switch wait for the peer.
type wire struct {
	core   *core
	conn   net.Conn
	detach func() bool // from the switch's death

	mu               sync.Mutex
	unsent           []byte
	writing, closing bool
}

func (c *core) newWire(conn net.Conn) *wire {
	return &wire{core: c, conn: conn, detach: context.AfterFunc(c.ctx, func() { _ = conn.Close() })}
}

func (w *wire) send(text string) { w.queue(text, false) }

// sendLast closes the connection after the text.
func (w *wire) sendLast(text string) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(lastWordsLimit))
	w.queue(text, true)
}

func (w *wire) queue(text string, last bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing {
		return
	}
	w.unsent, w.closing = append(w.unsent, text...), last
	if len(w.unsent) > maxUnsent {
		_ = w.conn.Close()
	}
	if !w.writing {
		w.writing = true
		w.core.workers.Go(w.flush)
	}
}

func (w *wire) flush() {
	for {
		w.mu.Lock()
		batch, closing := w.unsent, w.closing
		w.unsent, w.writing = nil, len(batch) > 0
		w.mu.Unlock()
		if len(batch) == 0 {
			if closing {
				w.detach()
				_ = w.conn.Close()
			}
			return
		}
		// The reader notices a broken connection.
		_, _ = w.conn.Write(batch)
	}
}
