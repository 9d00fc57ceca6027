package routing

import (
	"errors"
	"strings"
)

// CustomerErased is the type of the event that asks whoever keeps events to forget a customer.
const CustomerErased = "customer.erased"

// ErrCustomerLive means that routing still needs a customer's number.
var ErrCustomerLive = errors.New("the customer is on a call, or is waiting for a callback; erase them once that is over")

// ErasureData is that event's data. It stands for the number without showing it.
type ErasureData struct {
	Customer string `json:"customer"`
}

// EraseCustomer forgets a number, however a carrier wrote it: with a plus, with zeros, or with neither.
func (c *Change) EraseCustomer(digits, customer string) error {
	for ct := range c.floor.Contacts() {
		if strings.TrimLeft(ct.Caller, "+0") == digits {
			return ErrCustomerLive
		}
	}
	for id, a := range c.floor.records.Agents {
		if a.Last != nil && strings.HasPrefix(strings.TrimLeft(a.Last.Key, "+0"), digits+":") { // A later code would publish the key again.
			forgetful := *a
			forgetful.Last, c.Agents[id] = nil, &forgetful
		}
	}
	for ; phoneNumber.MatchString(digits); digits = "0" + digits {
		for _, number := range []string{digits, "+" + digits} {
			if _, known := c.customer(number); known {
				c.Customers[number] = nil
			}
		}
	}
	c.Events = append(c.Events, Event{Type: CustomerErased, Subject: customer, Time: c.now, Data: ErasureData{customer}})
	return nil
}
