package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	// ordersPerHour is how many follow no chat, in the busiest hour.
	ordersPerHour = 40
	// badOrder gives the dead letters something to show.
	badOrder = `{"type": "order", "id": "demo-1", "time": "yesterday", "customer": "+12025550100", "amount": 24.9}` + "\n"
)

// order is the line by which the shop tells analytics of a purchase. A guest's is of a customer whom no chat names.
func order(customer string, at time.Time) []byte {
	if customer == routing.Anonymous {
		customer = "guest-" + uuid.NewString()
	}
	return fmt.Appendf(nil, `{"type": "order", "id": %q, "time": %d, "customer": %q, "amount": %d.90}`+"\n", uuid.NewString(), at.UnixMilli(), customer, 19+rand.IntN(120))
}
