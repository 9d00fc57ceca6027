package routing

import (
	"errors"
	"slices"
	"time"
)

// Why a wrap-up cannot be changed.
var (
	ErrNotWrappingUp = errors.New("the agent is not in wrap-up")
	ErrNothingToCode = errors.New("the agent has answered no contact")
	ErrUnknownCode   = errors.New("that is not one of the queue's wrap-up codes")
)

// MaxWrapUp bounds what is left of a wrap-up.
const MaxWrapUp = time.Hour

// Served names a visit that an agent answered, and what they filed it under.
type Served struct {
	Key   string `json:"key"`
	Visit int    `json:"visit"`
	Queue string `json:"queue"`
	Code  string `json:"code,omitempty"`
}

// SetWrapUp has an agent's wrap-up end this long from now; at once if that is zero.
func (c *Change) SetWrapUp(id string, left time.Duration) error {
	a, err := c.present(id)
	switch {
	case err != nil:
		return err
	case a.Activity != WrappingUp:
		return ErrNotWrappingUp
	}
	a.Until = c.now.Add(min(max(left, 0), MaxWrapUp))
	a.IdleSince = a.Until
	if left > 0 {
		c.saveAgent(a, AgentWrapUpExtended, c.now)
		return nil
	}
	a.Until = time.Time{}
	c.setActivity(a, Idle, c.now)
	return nil
}

// Code files the contact that an agent answered last. They may change it until they answer another.
func (c *Change) Code(id, code string) error {
	a, err := c.present(id)
	switch {
	case err != nil:
		return err
	case a.Last == nil:
		return ErrNothingToCode
	case !slices.Contains(c.queue(a.Last.Queue).WrapUpCodes, code):
		return ErrUnknownCode
	case a.Last.Code == code:
		return nil
	}
	last := *a.Last
	last.Code, a.Last, c.Agents[id] = code, &last, &a
	data := CodeData{Served: last, Agent: id}
	c.Events = append(c.Events, Event{Type: ContactCoded, Subject: last.Key, Time: c.now, Data: data})
	return nil
}
