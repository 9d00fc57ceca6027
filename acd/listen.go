package acd

import "holdfast/routing"

// A Listener hears of the records that a commit changed, once the floor has them. With nil, the floor has been
// loaded afresh, and anything may differ. It runs with the tenant's lock held, so routing waits for it.
type Listener func(f *routing.Floor, changed *routing.Records)

// Listen adds a listener, for the life of the process.
func (t *Tenant) Listen(l Listener) { t.locked(func() { t.listeners = append(t.listeners, l) }) }

// tell is called with mu held.
func (t *Tenant) tell(changed *routing.Records) {
	for _, l := range t.listeners {
		l(t.state.floor, changed)
	}
}
