package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAnErasedCustomerIsNewAgain(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.LastAgent = time.Second })
	s.ready("a1", nil)
	for _, number := range []string{"+4412345", "004412345", "4412346"} {
		s.enter(routing.Call{Key: number, Caller: number, Queue: "q"})
		s.expectOffers(number + ">a1")
		s.ring(number, routing.Answered)
		if number != "4412346" {
			require.ErrorIs(t, s.Begin(s.now).EraseCustomer("4412345", "digest"), routing.ErrCustomerLive)
		}
		s.end(number, routing.Completed)
		s.wait(5)
		require.Equal(t, routing.ReturningCustomer, s.ClassOf(number))
	}
	s.do(func(c *routing.Change) error { return c.EraseCustomer("4412345", "digest") })
	require.Equal(t, []string{routing.NewCustomer, routing.NewCustomer, routing.ReturningCustomer}, []string{s.ClassOf("+4412345"), s.ClassOf("004412345"), s.ClassOf("4412346")})
	require.Equal(t, []string{"15 customer.erased"}, s.story("digest"))
}
