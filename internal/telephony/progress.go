package telephony

import (
	"sync"
	"sync/atomic"
)

// Progress records that a leg was answered and that it ended. Implementations
// of Leg embed it.
type Progress struct {
	answered, ended chan struct{}
	answer          sync.Once
	ending          atomic.Pointer[Ending]
}

// NewProgress returns the progress of a leg that is ringing.
func NewProgress() *Progress {
	return &Progress{answered: make(chan struct{}), ended: make(chan struct{})}
}

// Answered implements Leg.
func (p *Progress) Answered() <-chan struct{} { return p.answered }

// Ended implements Leg.
func (p *Progress) Ended() <-chan struct{} { return p.ended }

// Ending implements Leg.
func (p *Progress) Ending() Ending {
	if ending := p.ending.Load(); ending != nil {
		return *ending
	}
	return Ending{}
}

// MarkAnswered may be called more than once.
func (p *Progress) MarkAnswered() { p.answer.Do(func() { close(p.answered) }) }

// MarkEnded keeps the first ending that it is given.
func (p *Progress) MarkEnded(ending Ending) {
	if p.ending.CompareAndSwap(nil, &ending) {
		close(p.ended)
	}
}

// Ringing reports whether the leg is neither answered nor over.
func (p *Progress) Ringing() bool { return !Done(p.answered) && !Done(p.ended) }

// Up reports whether the leg is answered and not over.
func (p *Progress) Up() bool { return Done(p.answered) && !Done(p.ended) }

// Done reports, without waiting, whether a leg's Answered or Ended has happened.
func Done(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
