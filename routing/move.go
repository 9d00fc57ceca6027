package routing

import (
	"errors"
	"time"
)

// Why a caller cannot be moved.
var (
	ErrQueueClosed = errors.New("the queue is closed")
	ErrNotMovable  = errors.New("a callback stays in the queue that promised it")
)

// A Move asks for a waiting caller to be put in another queue. It is part of the
// record, so whichever node has the call carries it out, once no phone rings.
type Move struct {
	Queue string `json:"queue"`
	// Priority becomes the call's own: all of its head start that the queue it leaves did not give.
	Priority time.Duration `json:"priority,omitempty"`
}

// Move asks for that. Naming the caller's own queue takes back a move that has yet to be made.
func (c *Change) Move(key, queue string) error {
	ct, known := c.contact(key)
	switch {
	case !known || ct.Phase == Ended:
		return ErrNoContact
	case !ct.inLine():
		return ErrNotWaiting
	case ct.Callback != nil:
		return ErrNotMovable
	case c.floor.index.halls[queue] == nil:
		return ErrNoQueue
	case queue != ct.Queue && !c.floor.Open(queue, c.now):
		return ErrQueueClosed
	}
	var move Move
	if queue != ct.Queue {
		move = Move{Queue: queue, Priority: ct.ownPriority(c.queue(ct.Queue))}
	}
	if call := ct.Call; ct.Chat != nil && move.Queue != "" { // No node is needed.
		call.Priority = move.Priority
		c.requeue(&ct, call, queue, Moved)
	} else if ct.Move != move {
		ct.Move = move
		c.keep(&ct)
	}
	return nil
}

// endedBy returns the outcome of a visit whose end is known only from the start of the next.
func (c *Contact) endedBy(next Call) Outcome {
	if c.Move.Queue != "" && c.Move.Queue == next.Queue {
		return Moved
	}
	return c.outcomeOr(Transferred)
}
