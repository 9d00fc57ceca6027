package acd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheClockMovesOnlyAsFarAsAReadingProvesItWrong(t *testing.T) {
	local, store := time.Unix(1000, 0), time.Unix(5000, 0).UTC()
	ms := func(base time.Time, n int) time.Time { return base.Add(time.Duration(n) * time.Millisecond) }
	var c clock

	c.observe(ms(store, 1), local, ms(local, 10))
	require.Equal(t, ms(store, 1), c.at(ms(local, 10)), "the first reading")
	c.observe(ms(store, 101), ms(local, 100), ms(local, 102))
	require.Equal(t, ms(store, 199), c.at(ms(local, 200)), "a quick reply narrows the error")
	c.observe(ms(store, 301), ms(local, 300), ms(local, 900))
	require.Equal(t, ms(store, 999), c.at(ms(local, 1000)), "a slow reply changes nothing")
	c.observe(ms(store, 500), ms(local, 1000), ms(local, 1002))
	require.Equal(t, ms(store, 500), c.at(ms(local, 1000)), "a store that stepped back is followed")
}
