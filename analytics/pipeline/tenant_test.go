package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"holdfast/analytics/rules"
	"holdfast/analytics/text"
	"holdfast/routing"
)

func TestNewSettingsApplyToTheNextMessageAndAFailingRuleIsCounted(t *testing.T) {
	core, logs := observer.New(zap.WarnLevel)
	settings := new(routing.Analytics)
	p := New(Options{Log: zap.New(core), Settings: func(context.Context, string) (*routing.Analytics, error) { return settings, nil }})
	require.Empty(t, found(t, p, message("agent", "a zeppelin")).Alerts)

	settings = &routing.Analytics{Forbidden: []string{"zeppelin"}, Rules: []routing.Rule{{Name: "broken", On: "message", When: "int(text) > 0"}}}
	for range 3 {
		require.Equal(t, []string{"forbidden"}, found(t, p, message("agent", "a zeppelin")).Alerts)
		settings = new(*settings) // As after a change to a queue.
	}
	status, err := p.Status(t.Context(), "default")
	require.NoError(t, err)
	require.Equal(t, map[string]RuleFailures{"broken": {3, "when, at 1:1: it cannot be worked out for this event"}}, status.Failures)
	require.Equal(t, 1, logs.Len())
}

// modelThatCalls returns a model whose topic for parcels is the label.
func modelThatCalls(t *testing.T, label string) []byte {
	var examples []text.Example
	for i := range 20 {
		examples = append(examples, text.Example{Text: "where is my parcel " + string(rune('a'+i)), Label: label}, text.Example{Text: "change the password " + string(rune('a'+i)), Label: "account"})
	}
	m, _, err := text.Learn(t.Context(), text.Topics, examples)
	require.NoError(t, err)
	encoded, err := m.Encode()
	require.NoError(t, err)
	return encoded
}

func TestAModelFollowsItsFileAndOutlastsABadOne(t *testing.T) {
	first, second := modelThatCalls(t, "first"), modelThatCalls(t, "the second")
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.ErrorLevel)
		p := New(Options{Log: zap.New(core), Models: t.TempDir(), Settings: Fixed(routing.Analytics{TopicModel: "t.model", Topics: map[string][]string{"listed": {"parcel"}}})})
		path, saved := filepath.Join(p.Models, "t.model"), time.Now()
		save := func(content []byte) {
			saved = saved.Add(time.Minute)
			require.NoError(t, os.WriteFile(path, content, 0o600))
			require.NoError(t, os.Chtimes(path, saved, saved))
		}
		expect := func(topic string) (problem string) {
			t.Helper()
			time.Sleep(modelInterval)
			require.Equal(t, topic, found(t, p, message("customer", "where is my parcel")).Topic)
			status, err := p.Status(t.Context(), "default")
			require.NoError(t, err)
			return status.Models[0].Problem
		}
		require.Contains(t, expect("listed"), path+" does not exist")
		require.NotEmpty(t, expect("listed"))
		require.Equal(t, 1, logs.Len())
		save(first)
		require.Empty(t, expect("first"))
		save(second[:len(second)/2])
		require.NotEmpty(t, expect("first"))
		save(second)
		require.Empty(t, expect("the second"))
		require.NoError(t, os.Remove(path))
		require.Contains(t, expect("the second"), "does not exist")
	})
}

func TestTheBuiltInRuleIsAngryWhereTheAnalyzerIs(t *testing.T) {
	require.Equal(t, fmt.Sprint("sentiment <= ", text.Angry), rules.BuiltIn()[0].When)
}
