package chat_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/routing"
)

func TestMessagesShareACommitAndABadOneFailsAlone(t *testing.T) {
	n := newNode(t)
	id, refused := n.open(), errors.New("refused")
	var commits atomic.Int32
	held, release := make(chan struct{}), make(chan struct{})
	n.server.Committed.Store(new(func(acd.Commit) {
		if commits.Add(1) == 1 {
			close(held)
			<-release
		}
	}))
	var sending sync.WaitGroup
	sending.Go(func() { n.say(id, "first") })
	<-held
	for i, c := range []struct {
		chat  string
		m     routing.Message
		guard error
		want  error
	}{
		{id, fromCustomer("second"), nil, nil},
		{id, routing.Message{ID: "empty", From: routing.FromCustomer}, nil, routing.ErrMessageShape},
		{"nowhere", fromCustomer("lost"), nil, routing.ErrNoChat},
		{id, fromCustomer("second"), nil, nil},
		{id, routing.Message{ID: "second", From: routing.FromCustomer, Text: "other"}, nil, routing.ErrMessageDiffers},
		{id, fromCustomer("kept out"), refused, refused},
		{id, fromCustomer("third"), nil, nil},
	} {
		sending.Go(func() {
			_, err := n.SayIf(t.Context(), n.tenant, c.chat, c.m, func(*routing.Contact) error { return c.guard })
			assert.ErrorIs(t, err, c.want, "message %d", i)
		})
		eventually(t, "it is queued", func() bool { return n.Queued(n.tenant) == i+1 })
	}
	close(release)
	sending.Wait()
	require.EqualValues(t, 2, commits.Load())
	require.Equal(t, []string{"first", "second", "third"}, texts(n.read(id).Messages))
}

func TestWritersOnTwoNodesAgreeOnOneTranscript(t *testing.T) {
	n := newNode(t)
	const writers, each = 4, 10
	nodes, id := []node{n, n.peer()}, n.open()
	w := must(nodes[1].Watch(t.Context(), nodes[1].tenant, id))
	var sending sync.WaitGroup
	for writer := range writers {
		for _, via := range nodes { // Everything is sent twice at once.
			sending.Go(func() {
				for i := range each {
					via.say(id, fmt.Sprint(writer, "-", i))
				}
			})
		}
	}
	var heard []string
	for len(heard) < writers*each {
		heard = append(heard, texts(news(w).Chats[0].Messages)...)
	}
	sending.Wait()
	require.Equal(t, heard, texts(n.read(id).Messages))
	for writer := range writers {
		own := slices.DeleteFunc(slices.Clone(heard), func(text string) bool { return !strings.HasPrefix(text, fmt.Sprint(writer, "-")) })
		require.Len(t, own, each)
		require.True(t, slices.IsSorted(own), own)
	}
}

func TestNothingIsAcknowledgedWithoutTheStore(t *testing.T) {
	n := newNode(t)
	id := n.open()
	n.server.Outage.Store(true)
	_, err := n.Say(t.Context(), n.tenant, id, fromCustomer("hello"))
	require.ErrorIs(t, err, acd.ErrUnavailable)
	n.server.Outage.Store(false)
	require.Equal(t, 1, n.say(id, "hello").Seq)
}

func TestOnlyAnAgentsNewAndSoundMessageAcceptsTheirOffer(t *testing.T) {
	n := newNode(t)
	id := n.open()
	say := func(agent, messageID, text string) error {
		_, err := n.Say(t.Context(), n.tenant, id, routing.Message{ID: messageID, From: routing.FromAgent, Agent: agent, Text: text})
		return err
	}
	require.NoError(t, say("a", "early", "hello"))
	n.dispatch()
	require.NoError(t, say("a", "early", "hello"))
	require.NoError(t, say("", "integration", "hello"))
	require.NoError(t, say("b", "supervisor", "hello"))
	require.ErrorIs(t, say("a", "empty", ""), routing.ErrMessageShape)
	require.Equal(t, routing.Ringing, n.read(id).Phase)
	require.NoError(t, say("a", "new", "hello"))
	require.Equal(t, routing.Talking, n.read(id).Phase)
}

func TestAnOpeningIsCheckedAndSafeToRepeat(t *testing.T) {
	n := newNode(t)
	good := routing.Opening{ID: uuid.NewString(), Customer: "c-1", To: routing.Destination{Queue: "sales"}}
	first := must(n.Open(t.Context(), n.tenant, good))
	require.Equal(t, first, must(n.Open(t.Context(), n.tenant, good)))
	require.Equal(t, 1, first.Position)
	for name, spoil := range map[string]func(*routing.Opening){
		"id":       func(o *routing.Opening) { o.ID = "a/1" },
		"taken":    func(o *routing.Opening) { o.Customer = "c-2" },
		"customer": func(o *routing.Opening) { o.ID, o.Customer = "", "a\nb" },
		"name":     func(o *routing.Opening) { o.Name = strings.Repeat("x", 1000) },
		"script":   func(o *routing.Opening) { o.Chat.Pages = []routing.Page{{URL: "javascript:alert(1)"}} },
		"pages": func(o *routing.Opening) {
			o.Chat.Pages = slices.Repeat([]routing.Page{{URL: "https://shop.example"}}, chat.MaxPages+1)
		},
		"skills": func(o *routing.Opening) { o.To.Skills = routing.Skills{"x": -1} },
	} {
		o := good
		spoil(&o)
		_, err := n.Open(t.Context(), n.tenant, o)
		require.ErrorIs(t, err, chat.ErrOpening, name)
	}
}
