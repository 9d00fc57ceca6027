package knowledge

import (
	"sync"

	"holdfast/acd"
)

// A Library is one process's indexes of every tenant's articles.
type Library struct {
	mirror  acd.Mirror[Article, *document]
	shelves sync.Map
}

type shelf struct {
	mu    sync.Mutex
	index *index
}

// NewLibrary returns one that has indexed nothing yet.
func NewLibrary() *Library {
	return &Library{mirror: acd.Mirror[Article, *document]{Table: Articles, Derive: analyse}}
}

// An ArticleMatch is an article that a search has found.
type ArticleMatch struct {
	Article
	Confidence float64 `json:"confidence" doc:"From 0 to 1: how much of the query it matches, less half of what its best rival does."`
}

// Search returns the articles that best match a text, as the rows have them.
func (l *Library) Search(tenant string, rows acd.Rows, text string, limit int) []ArticleMatch {
	return l.search(tenant, rows, text, limit, false)
}

func (l *Library) search(tenant string, rows acd.Rows, text string, limit int, onlyPublic bool) []ArticleMatch {
	matches := []ArticleMatch{}
	for _, h := range l.index(tenant, rows).search(text, limit, onlyPublic) {
		a, _ := Articles.Get(rows, h.id) // The index is of these very rows.
		matches = append(matches, ArticleMatch{a, h.confidence})
	}
	return matches
}

func (l *Library) index(tenant string, rows acd.Rows) *index {
	stored, _ := l.shelves.LoadOrStore(tenant, &shelf{index: newIndex(nil)})
	s := stored.(*shelf)
	s.mu.Lock()
	defer s.mu.Unlock()
	if now, was := l.mirror.Of(tenant, rows), s.index.documents; len(now) != len(was) || len(now) > 0 && &now[0] != &was[0] {
		s.index = newIndex(now)
	}
	return s.index
}
