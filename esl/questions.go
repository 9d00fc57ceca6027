package esl

import (
	"slices"
	"sync"

	"github.com/percipia/eslgo/command"
)

// A question is one eval on an inbound socket.
type question struct {
	core        string
	expressions []string
	results     []string
	err         error
	answered    chan struct{}
}

// A questionQueue holds the questions that wait for a link's next round trip.
type questionQueue struct {
	mu      sync.Mutex
	waiting []*question
}

// add reports whether the question is the first, whose asker must take them all.
func (q *questionQueue) add(asked *question) (first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, asked)
	return len(q.waiting) == 1
}

func (q *questionQueue) take() (all []*question) {
	q.mu.Lock()
	defer q.mu.Unlock()
	all, q.waiting = q.waiting, nil
	return all
}

// eval asks one run of the switch, or with "" whichever is there. The questions that come during
// one round trip share the next, or a dead node's calls would each wait for all those before them.
func (l *link) eval(core string, expressions ...string) ([]string, error) {
	q := &question{core: core, expressions: expressions, answered: make(chan struct{})}
	if l.queue.add(q) {
		l.mu.Lock()
		all := l.queue.take()
		l.ask(slices.Clone(all))
		l.mu.Unlock()
		for _, asked := range all {
			close(asked.answered)
		}
	}
	<-q.answered
	return q.results, q.err
}

// ask gives each question its results or its error. The caller holds mu.
func (l *link) ask(questions []*question) {
	questions = slices.DeleteFunc(questions, func(q *question) bool {
		q.err = l.refusal(q.core)
		return q.err != nil
	})
	if len(questions) == 0 {
		return
	}
	var commands []command.Command
	for _, q := range questions {
		commands = append(commands, evalCommand(q.expressions))
	}
	err := l.conn.write(commands)
	for _, q := range questions {
		if err == nil {
			q.results, err = l.conn.evalResults(len(q.expressions))
		}
		q.err = err
	}
	if err != nil {
		l.dropLocked(err)
	}
}
