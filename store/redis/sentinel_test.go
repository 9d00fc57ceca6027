package redis

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSentinelWithTheLatestEpochIsBelieved(t *testing.T) {
	s := newSentinels(location{}, nil)
	defer func() { require.NoError(t, s.close()) }()
	silent := errors.New("a Sentinel is silent")
	for _, round := range []struct {
		name    string
		answers []master
		err     error
		want    string
		deposes bool
	}{
		{"all agree", []master{{"a", 0}, {"a", 0}}, nil, "a", true},
		{"one knows of a failover", []master{{"b", 1}, {"a", 0}}, nil, "b", true},
		{"only a stale one answers", []master{{}, {"a", 0}}, silent, "b", false},
		{"none answers", []master{{}, {}}, silent, "b", false},
		{"the stale one catches up", []master{{}, {"b", 1}}, silent, "b", false},
		{"all were set up anew", []master{{"c", 0}, {"c", 0}}, nil, "c", true},
	} {
		rule := s.rule
		s.believe(round.answers, round.err)
		require.Equal(t, round.want, s.master.addr, round.name)
		require.Equal(t, round.deposes, rule.Err() != nil, round.name)
	}
}
