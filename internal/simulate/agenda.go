package simulate

import (
	"cmp"
	"container/heap"
	"time"
)

// A stage orders what happens at one instant. So a caller is answered by an agent who
// becomes free, or whose shift begins, just as the caller arrives or would give up.
type stage int

const (
	staffing stage = iota
	answering
	hangingUp
	arriving
	judging
	givingUp
)

type item struct {
	at    time.Time
	stage stage
	order int
	do    func()
}

// An agenda is a heap of what is still to happen.
type agenda struct {
	items []*item
	added int
}

func (a *agenda) add(at time.Time, stage stage, do func()) {
	a.added++
	heap.Push(a, &item{at, stage, a.added, do})
}

func (a *agenda) Len() int      { return len(a.items) }
func (a *agenda) Swap(i, j int) { a.items[i], a.items[j] = a.items[j], a.items[i] }
func (a *agenda) Push(x any)    { a.items = append(a.items, x.(*item)) }

func (a *agenda) Less(i, j int) bool {
	x, y := a.items[i], a.items[j]
	return cmp.Or(x.at.Compare(y.at), int(x.stage-y.stage), x.order-y.order) < 0
}

func (a *agenda) Pop() any {
	last := a.items[len(a.items)-1]
	a.items = a.items[:len(a.items)-1]
	return last
}
