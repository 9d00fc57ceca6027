package chat_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

func (n node) off(agent string) (off bool) {
	require.NoError(n.t, n.tenant.View(n.t.Context(), func(f *routing.Floor) { off = f.Agent(agent).Chats.Off }))
	return off
}

func TestADeskThatDiesWithItsNodeGivesBackItsChatsAndMayReturn(t *testing.T) {
	n := newNode(t)
	id, dying := n.answered(), n.peer()
	must(dying.WatchDesk(t.Context(), dying.tenant, "a", true)) // It dies before its first beat.
	n.beside(n.JudgeDesks)
	eventually(t, "the chat waits again", func() bool { return n.read(id).Phase == routing.Waiting })
	require.True(t, n.off("a"))

	// The node was only cut off, and its stream never closed.
	dying.beside(func(ctx context.Context) {
		dying.cluster.Introduce(ctx, []string{"api"}, "test", func(p *acd.Process) { p.Desks = dying.Desks() })
	})
	eventually(t, "the agent is back", func() bool { return !n.off("a") })
}

func TestOnlyAnAgentsOwnStreamIsEverMissed(t *testing.T) {
	n := newNode(t)
	id := n.answered()
	ctx, leave := context.WithCancel(t.Context())
	must(n.WatchDesk(ctx, n.tenant, "a", false))
	must(n.WatchDesk(ctx, n.tenant, "b", true))
	leave()
	n.beside(n.JudgeDesks)
	eventually(t, "b is away", func() bool { return n.off("b") })
	require.False(t, n.off("a"))
	require.Equal(t, routing.Talking, n.read(id).Phase)

	must(n.WatchDesk(t.Context(), n.tenant, "b", true))
	require.False(t, n.off("b"))
}

func TestADeskThatReconnectsElsewhereKeepsItsChats(t *testing.T) {
	n := newNode(t)
	id, killed := n.answered(), n.peer()
	must(killed.WatchDesk(t.Context(), killed.tenant, "a", true))
	must(killed.WatchDesk(t.Context(), killed.tenant, "b", true))
	must(n.WatchDesk(t.Context(), n.tenant, "a", true))
	n.beside(n.JudgeDesks)
	eventually(t, "b, who did not, is away", func() bool { return n.off("b") })
	require.Equal(t, routing.Talking, n.read(id).Phase)
}
