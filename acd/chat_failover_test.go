package acd_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAChatThatAFailoverLostIsPutBackEvenAfterANewTermHasBegun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	witness := c.start(false, false)
	witness.staff(t, "a")
	mark := c.mark()
	require.NoError(t, witness.Update(t.Context(), func(change *routing.Change) error {
		key, err := change.OpenChat(routing.Opening{ID: "chat", To: routing.Destination{Queue: "help"}})
		if err == nil {
			_, err = change.Say(key, routing.Message{ID: "1", From: routing.FromCustomer, Text: "hello"})
		}
		return err
	}))
	witness.link.cut.Store(true)
	c.failOver(mark)
	worker := c.worker()
	eventually(t, "a term has begun", func() bool { return c.mark() > mark })

	witness.link.cut.Store(false)
	worker.sees(t, "the chat is offered, with its message", func(f *routing.Floor) bool {
		return len(f.Transcript("chat", 0)) == 1 && f.Chat("chat").Round > 0
	})
}
