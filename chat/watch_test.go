package chat_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/chat"
	"holdfast/routing"
)

func TestAMessageWakesOnlyItsChatAndItsDesk(t *testing.T) {
	n := newNode(t)
	id, other := n.answered(), n.open()
	watchers := []*chat.Watcher{
		must(n.Watch(t.Context(), n.tenant, id)), must(n.WatchDesk(t.Context(), n.tenant, "a", false)),
		must(n.Watch(t.Context(), n.tenant, other)), must(n.WatchDesk(t.Context(), n.tenant, "b", false)),
	}
	for _, w := range watchers {
		require.True(t, news(w).Whole)
	}
	n.say(id, "hello")
	for i, w := range watchers {
		require.Equal(t, i < 2, w.Woken(), i)
	}
}

func TestAWatcherHasEachMessageOnceUntilAFailover(t *testing.T) {
	n := newNode(t)
	id, far := n.open(), n.peer()
	n.say(id, "1")
	w := must(far.Watch(t.Context(), far.tenant, id))
	require.Equal(t, []string{"1"}, texts(news(w).Chats[0].Messages))
	n.say(id, "2")
	require.Equal(t, []string{"2"}, texts(news(w).Chats[0].Messages))
	far.Reloaded(far.tenant)
	again := news(w)
	require.True(t, again.Whole)
	require.Equal(t, []string{"1", "2"}, texts(again.Chats[0].Messages))
}

func TestADeskSeesChatsComeEndAndMoveOn(t *testing.T) {
	n := newNode(t)
	w := must(n.WatchDesk(t.Context(), n.tenant, "a", false))
	require.Equal(t, chat.News{Whole: true}, news(w))
	ends := n.open()
	n.say(ends, "before the offer")
	n.dispatch()
	offered := news(w).Chats[0]
	require.Equal(t, []any{ends, routing.Ringing, []string{"before the offer"}}, []any{offered.Channel, offered.Phase, texts(offered.Messages)})

	n.update(ends, func(c *routing.Change, ct *routing.Contact) error { return c.AcceptChat(ct.Key, "a") })
	n.say(ends, "goodbye")
	n.update(ends, func(c *routing.Change, ct *routing.Contact) error { return c.CloseChat(ct.Key) })
	last := news(w)
	require.Equal(t, []any{routing.Ended, []string{"goodbye"}, 0}, []any{last.Chats[0].Phase, texts(last.Chats[0].Messages), len(last.Gone)})

	moves := n.open()
	n.dispatch()
	require.Equal(t, moves, news(w).Chats[0].Channel)
	n.update(moves, func(c *routing.Change, ct *routing.Contact) error { return c.DeclineChat(ct.Key, "a") })
	n.say(moves, "not for them")
	require.Equal(t, chat.News{Gone: []string{moves}}, news(w))
}

func TestAChatsStreamsAreBoundedAndGivenBack(t *testing.T) {
	n := newNode(t)
	id := n.open()
	ctx, cancel := context.WithCancel(t.Context())
	var err error
	for tries := 0; err == nil && tries < 100; tries++ {
		_, err = n.Watch(ctx, n.tenant, id)
	}
	require.ErrorIs(t, err, chat.ErrBusy)
	cancel()
	eventually(t, "there is room", func() bool {
		_, err := n.Watch(t.Context(), n.tenant, id)
		return err == nil
	})
}
