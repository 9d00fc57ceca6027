package esl

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASwitchPasswordMayHoldAnyCharacter(t *testing.T) {
	for typed, want := range map[string][]string{
		"plain":         {"plain"},
		"p@ss:w/rd?#, ": {"p@ss:w/rd?#, "},
		"100%":          {"100%"},
		"p%40ss":        {"p@ss", "p%40ss"},
		"a%0Ab":         {"a%0Ab"},
	} {
		address, err := ParseAddress("esl://:" + typed + "@[::1]:8021")
		require.NoError(t, err)
		require.Equal(t, want, address.passwords)
		require.Equal(t, "[::1]:8021 [::1]:8021", fmt.Sprintf("%v %+v", address, address))
	}
}

func TestAWrongSwitchURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, text := range []string{"hunter2@host:8021", "esl://:hunter2@host", "esl://:hunter2", "esl://:@host:8021", "esl://:hunter2\n@host:8021"} {
		_, err := ParseAddress(text)
		require.Error(t, err, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
