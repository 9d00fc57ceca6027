package routing

import (
	"errors"
	"strings"
)

// CustomerErased is the type of the event that asks whoever keeps events to forget a customer.
const CustomerErased = "customer.erased"

// ErrCustomerLive means that routing still needs a customer's number.
var ErrCustomerLive = errors.New("the customer is on a call or in a chat, or is waiting for a callback; erase them once that is over")

// ErasureData is that event's data. It stands for the number without showing it.
type ErasureData struct {
	Customer string `json:"customer"`
}

// EraseCustomer forgets a customer, and their chats that have ended. The id is the digits of a number, which stand for it however a carrier
// wrote it: with a plus, with zeros, or with neither. Or it is any other id that chats have had, or the key of an anonymous chat.
func (c *Change) EraseCustomer(id, customer string) error {
	number := Identifies(id)
	var chats []*Contact
	for _, ct := range c.floor.records.Contacts {
		switch theirs := number && strings.TrimLeft(filedAs(ct.Caller), "+0") == id || ct.Chat != nil && (ct.Caller == id || ct.Key == id); {
		case theirs && ct.Phase != Ended:
			return ErrCustomerLive
		case theirs && ct.Chat != nil:
			chats = append(chats, ct)
		}
	}
	for _, ct := range chats {
		c.forget(ct)
	}
	for agent, a := range c.floor.records.Agents {
		if number && a.Last != nil && strings.HasPrefix(strings.TrimLeft(a.Last.Key, "+0"), id+":") { // A later code would publish the key again.
			forgetful := *a
			forgetful.Last, c.Agents[agent] = nil, &forgetful
		}
	}
	names := []string{id}
	for digits := id; number && phoneNumber.MatchString(digits); digits = "0" + digits {
		names = append(names, digits, "+"+digits)
	}
	for _, name := range names {
		if _, known := c.customer(name); known {
			c.Customers[filedAs(name)] = nil
		}
	}
	c.Events = append(c.Events, Event{Type: CustomerErased, Subject: customer, Time: c.now, Data: ErasureData{customer}})
	return nil
}
