package esl

import (
	"context"
	"time"

	"holdfast/routing"
)

// longestPrompt ends the wait for a prompt or an announcement that never finishes, such as a stream.
const longestPrompt = 5 * time.Minute

// menu has the caller choose their way through a menu and those nested in it. The
// destination that it returns carries the skills and priority of the choices on the way.
// The keys are those that led there, each after a slash.
func (c *call) menu(ctx context.Context, menu *routing.Menu) (_ routing.Destination, keys string, _ error) {
	for {
		choice, key, err := c.choose(ctx, menu)
		if err != nil || choice.Menu == nil {
			return choice, key, err
		}
		if err := c.announce(ctx, choice.Sound, choice.Sound); err != nil {
			return choice, key, err
		}
		inner, rest, err := c.menu(ctx, choice.Menu)
		if err != nil || !inner.Back {
			inner.Skills, inner.Priority = inner.Skills.And(choice.Skills), inner.Priority+choice.Priority
			if key == "" && rest != "" {
				key = "/-" // Silence led to this menu.
			}
			return inner, key + rest, err
		}
	}
}

func (c *call) choose(ctx context.Context, menu *routing.Menu) (routing.Destination, string, error) {
	for range menu.Retries + 1 {
		key, err := c.ask(ctx, menu)
		if choice, valid := menu.Options[key]; valid || err != nil {
			return choice, "/" + key, err
		}
	}
	return menu.Default, "", nil
}

// ask plays the prompt and returns the first key pressed, or "" after silence.
func (c *call) ask(ctx context.Context, menu *routing.Menu) (string, error) {
	if err := c.play(menu.Prompt, promptTone, false); err != nil {
		return "", err
	}
	for until, prompting := time.Now().Add(longestPrompt), true; time.Now().Before(until); {
		event, err := c.next(ctx, until)
		if key := c.key(event); key != "" || err != nil {
			return key, err
		}
		if prompting && c.sound.over() {
			until, prompting = time.Now().Add(menu.Timeout), false
		}
	}
	return "", nil
}

// key returns the key that an event says the caller pressed, or "".
func (c *call) key(event *message) string {
	if event == nil || event.name() != "DTMF" || event.header("Unique-ID") != string(c.caller) {
		return ""
	}
	return event.header("DTMF-Digit")
}

// announce plays a sound to its end. With no sound and no stand-in it does nothing.
func (c *call) announce(ctx context.Context, sound, standIn string) error {
	if sound == "" && standIn == "" {
		return nil
	}
	err := c.play(sound, standIn, false)
	for until := time.Now().Add(longestPrompt); err == nil && !c.sound.over() && time.Now().Before(until); {
		_, err = c.next(ctx, until)
	}
	return err
}
