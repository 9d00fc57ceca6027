package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/config"
)

func TestDoctorListsEverySoundByItsUse(t *testing.T) {
	file, err := config.Parse("f", []byte(`
queues:
  - name: q
    closed: {sound: closed.wav}
    overflow: [{wait: 1m, to: {sound: full.wav}}]
    keys: {1: {sound: bye.wav}}
    classes: {vip: {sound: vip.wav, transfer: 9000}}
    announce: {every: 30s, sounds: ["{position}.wav", "{minutes}m.wav"]}
numbers:
  - {number: 1, sound: hello.wav, menu: {prompt: a.wav, options: {1: {menu: {prompt: b.wav, options: {1: {sound: c.wav}}}}}}}`))
	require.NoError(t, err)
	require.Equal(t, soundUses{
		"closed.wav": {"the closed sound of queue q"}, "full.wav": {"an overflow sound of queue q"},
		"bye.wav": {"the sound for key 1 of queue q"}, "vip.wav": {"the sound for class vip of queue q"},
		"1.wav": {"the announcement of queue q"}, "1m.wav": {"the announcement of queue q"},
		"hello.wav": {"the sound of number 1"}, "a.wav": {"the prompt of number 1"},
		"b.wav": {"a nested prompt of number 1"}, "c.wav": {"a nested sound of number 1"},
	}, listSounds(file.Config))
}
