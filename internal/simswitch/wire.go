package simswitch

import (
	"bufio"
	"bytes"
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
	unsent           *bytes.Buffer // from buffers, or nil
	writing, closing bool
}

func (c *core) newWire(conn net.Conn) *wire {
	return &wire{core: c, conn: conn, detach: context.AfterFunc(c.ctx, func() { _ = conn.Close() })}
}

func (w *wire) send(texts ...string) { w.queue(false, texts...) }

// sendLast closes the connection after the text.
func (w *wire) sendLast(text string) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(lastWordsLimit))
	w.queue(true, text)
}

func (w *wire) queue(last bool, texts ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing {
		return
	}
	if w.unsent == nil {
		w.unsent = w.core.buffers.Get().(*bytes.Buffer)
	}
	for _, text := range texts {
		w.unsent.WriteString(text)
	}
	if w.closing = last; w.unsent.Len() > maxUnsent {
		_ = w.conn.Close()
	}
	if !w.writing {
		w.writing = true
		w.core.workers.Go(w.flush)
	}
}

// cork holds back what is sent until the caller flushes, and reports whether it could.
func (w *wire) cork() (corked bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	corked, w.writing = !w.writing, true
	return corked
}

func (w *wire) flush() {
	for {
		w.mu.Lock()
		batch, closing := w.unsent, w.closing
		w.unsent, w.writing = nil, batch != nil
		w.mu.Unlock()
		if batch == nil {
			if closing {
				w.detach()
				_ = w.conn.Close()
			}
			return
		}
		// The reader notices a broken connection.
		_, _ = w.conn.Write(batch.Bytes())
		batch.Reset()
		w.core.buffers.Put(batch)
	}
}
