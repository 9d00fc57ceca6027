package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
)

func TestThePostNoticesEachWayOfGoingWrong(t *testing.T) {
	said := func(i int) api.ChatMessage {
		m := messageOf(i)
		return api.ChatMessage{ID: m.ID, From: m.From, Text: m.Text, Seq: i + 1}
	}
	altered := said(1)
	altered.Text += " "
	check := func(chat string, atTheDesk ...api.ChatMessage) error {
		p := newPost(2)
		p.send(0, "c", time.Now())
		p.send(1, "c", time.Now())
		p.deliver(inChat, api.ChatStreamMessage{Chats: []api.LiveChat{{Chat: api.Chat{ID: "c"}, Messages: []api.ChatMessage{said(0), said(1)}}}})
		p.deliver(atDesk, api.ChatStreamMessage{Chats: []api.LiveChat{{Chat: api.Chat{ID: chat}, Messages: atTheDesk}}})
		return p.check(2)
	}
	require.NoError(t, check("c", said(0), said(1)))
	require.ErrorContains(t, check("c", said(0)), "has not arrived")
	require.ErrorContains(t, check("c", said(0), said(1), said(1)), "twice")
	require.ErrorContains(t, check("c", said(1), said(0)), "out of order")
	require.ErrorContains(t, check("c", said(0), altered), "not sent")
	require.ErrorContains(t, check("other", said(0), said(1)), "not sent")
}
