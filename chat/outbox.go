package chat

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// batchLetters and batchBytes bound one commit, during whose drafting routing waits.
	batchLetters = 128
	batchBytes   = 256 << 10
	// maxLetters bounds those that wait for a slow store.
	maxLetters = 10_000
	// batchSpacing gathers a crowd's messages into few commits, since each wakes every process. A lone writer never waits for it.
	batchSpacing = 10 * time.Millisecond
	// commitTimeout bounds a batch that keeps meeting conflicts.
	commitTimeout = 10 * time.Second
)

// An outbox commits a tenant's messages in the order in which they came, one batch at a time.
type outbox struct {
	mu      sync.Mutex
	letters []*letter
	sending bool
}

// post queues a letter, and starts a sender unless one is at work. The sender ends when it has nothing left.
func (o *outbox) post(l *letter, commit func([]*letter)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.letters) >= maxLetters {
		return ErrBusy
	}
	if o.letters = append(o.letters, l); !o.sending {
		o.sending = true
		go o.send(commit)
	}
	return nil
}

func (o *outbox) send(commit func([]*letter)) {
	for batch, full := o.take(); len(batch) > 0; batch, full = o.take() {
		began := time.Now()
		if commit(batch); len(batch) > 1 && !full {
			time.Sleep(batchSpacing - time.Since(began))
		}
	}
}

// take returns the next batch, and whether it had to leave some letters behind.
func (o *outbox) take() (batch []*letter, full bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := 0
	for size := 0; n < min(len(o.letters), batchLetters) && size < batchBytes; n++ {
		size += len(o.letters[n].message.Text)
	}
	batch, o.sending = slices.Clone(o.letters[:n]), n > 0
	o.letters = slices.Delete(o.letters, 0, n)
	return batch, len(o.letters) > 0
}

func (s *Service) commit(t *acd.Tenant, batch []*letter) {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	var events []routing.Event
	began := time.Now()
	err := t.Transact(ctx, func(tx *acd.Tx) error {
		for _, l := range batch {
			if err := l.ctx.Err(); err != nil { // Its sender has given up, and may have said something else since.
				l.stored, l.err = nil, fmt.Errorf("%w: %w", acd.ErrUnavailable, err)
			} else {
				l.stored, l.err = say(tx, l)
			}
		}
		events = tx.Events
		return nil
	})
	s.metrics.commits.Observe(time.Since(began).Seconds())
	for _, e := range events {
		if said, is := e.Data.(routing.MessageData); is && err == nil {
			s.metrics.messages.WithLabelValues(t.Name(), string(said.From)).Inc()
		}
	}
	for _, l := range batch {
		if err != nil {
			l.stored, l.err = nil, err
		}
		close(l.done)
	}
}
