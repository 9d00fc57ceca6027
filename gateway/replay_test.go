package gateway

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/internal/testserver"
	"holdfast/routing"
)

type turn struct{ Role, Text string }

// The customers' turns come in by the webhook, at alternate nodes, and the agents' go out by it.
func TestRealDialoguesComeBackUnchanged(t *testing.T) {
	data, err := os.ReadFile(testserver.PublicData(t, "text/jddc_dialogues.jsonl"))
	require.NoError(t, err)
	dialogues := map[string][]turn{}
	for text := range bytes.Lines(data) {
		var d struct {
			ID    string
			Turns []turn
		}
		require.NoError(t, json.Unmarshal(text, &d))
		dialogues[d.ID] = d.Turns
	}

	b := newBridge(t, nil)
	s := newSite(t, b.gateway("app", "support")+", messages_per_minute: 1000")
	s.sender(loopback...)
	var talking errgroup.Group
	talking.SetLimit(32)
	for visitor, turns := range dialogues {
		talking.Go(func() error {
			var id string
			for i, turn := range turns {
				if turn.Role == "agent" {
					s.reply(id, turn.Text)
					continue
				}
				a := []*node{s.a, s.b}[i%2].push("app", fields{"visitor": visitor, "id": strconv.Itoa(i), "text": turn.Text})
				assert.Equal(t, 200, a.status, a.text)
				id, _ = a.fields["chat"].(string)
			}
			return nil
		})
	}
	require.NoError(t, talking.Wait())

	chats, count := s.open(), 0
	require.Len(t, chats, len(dialogues))
	for _, ct := range chats {
		v, err := s.b.chats.Read(t.Context(), s.b.tenant, ct.Channel)
		require.NoError(t, err)
		var stored []turn
		var replies []string
		for _, m := range v.Messages {
			if stored = append(stored, turn{string(m.From), m.Text}); m.From == routing.FromAgent {
				replies = append(replies, m.Text)
			}
		}
		require.Equal(t, dialogues[ct.Chat.Visitor], stored)
		b.await(t, ct.Chat.Visitor, replies...)
		count += len(stored)
	}
	t.Logf("%d dialogues, %d turns", len(chats), count)
}
