package esl

import (
	"context"
	"time"

	"holdfast/routing"
)

// longestPrompt ends the wait for a prompt or an announcement that never finishes, such as a stream.
const longestPrompt = 5 * time.Minute

// menu has the caller choose a queue.
func (c *call) menu(ctx context.Context) error {
	number, known := c.tenant.Config().Number(c.state.Entry)
	if !known { // It was removed while the caller was between nodes.
		return c.turnAway(ctx, routing.Queue{}, routing.QueueClosed)
	}
	queue := number.Queue
	for attempt := 0; queue == ""; attempt++ {
		if attempt > number.Menu.Retries {
			queue = number.Menu.Default
			break
		}
		key, err := c.ask(ctx, number.Menu)
		if err != nil {
			return err
		}
		queue = number.Menu.Options[key]
	}
	c.state.Queue, c.state.JoinedAt = queue, c.tenant.Now()
	if _, err := c.act(c.mine().set(c.state.assignment())); err != nil {
		return err
	}
	c.ticket.Report(c.state.Report)
	return nil
}

// ask plays the prompt and returns the first key pressed, or "" after silence.
func (c *call) ask(ctx context.Context, menu *routing.Menu) (string, error) {
	if err := c.play(menu.Prompt, promptTone, false); err != nil {
		return "", err
	}
	for until, prompting := time.Now().Add(longestPrompt), true; time.Now().Before(until); {
		event, err := c.next(ctx, until)
		if err != nil {
			return "", err
		}
		if event != nil && event.GetName() == "DTMF" {
			return event.GetHeader("DTMF-Digit"), nil
		}
		if prompting && c.sound.over() {
			until, prompting = time.Now().Add(menu.Timeout), false
		}
	}
	return "", nil
}
