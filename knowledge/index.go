package knowledge

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unique"
)

const (
	// saturation and lengthWeight are BM25's k1 and b.
	saturation, lengthWeight = 2.0, 0.75
	// A word counts for this many times more in a title, or in a question, than in a body.
	titleWeight, questionWeight = 6, 2
	// rivalWeight is how much of the best other article's score is taken from a confidence.
	rivalWeight = 0.5
	// maxQuery is how many bytes of a text are searched for.
	maxQuery = 6000
)

// A document is an article's weighted terms.
type document struct {
	id     string
	public bool
	terms  []weighted
	length float64
}

type weighted struct {
	term  unique.Handle[string]
	count float32
}

func analyse(a Article) *document {
	d, counts := &document{id: a.ID, public: a.Public}, map[string]float32{}
	for weight, text := range map[float32]string{titleWeight: a.Title, questionWeight: strings.Join(a.Questions, "\n"), 1: a.Body} {
		for _, term := range terms(text) {
			counts[term] += weight
			d.length += float64(weight)
		}
	}
	d.terms = make([]weighted, 0, len(counts))
	for term, count := range counts {
		d.terms = append(d.terms, weighted{unique.Make(term), count})
	}
	return d
}

// An index never changes.
type index struct {
	documents []*document
	postings  map[unique.Handle[string]][]posting
}

// A posting says how strongly, from 0 to 1, a document has a term.
type posting struct {
	document int32
	strength float32
}

func newIndex(documents []*document) *index {
	x, mean := &index{documents, map[unique.Handle[string]][]posting{}}, 0.0
	for _, d := range documents {
		mean += d.length / float64(len(documents))
	}
	for i, d := range documents {
		damping := float32(saturation * (1 - lengthWeight + lengthWeight*d.length/mean))
		for _, w := range d.terms {
			x.postings[w.term] = append(x.postings[w.term], posting{int32(i), w.count / (w.count + damping)})
		}
	}
	return x
}

type hit struct {
	id                string
	score, confidence float64
}

// search ranks by BM25, as a share of the most that the query could score. So words that no article has lower every score.
func (x *index) search(query string, limit int, onlyPublic bool) []hit {
	asked := terms(query[:min(len(query), maxQuery)])
	slices.Sort(asked)
	scores, most := make([]float64, len(x.documents)), 0.0
	for _, term := range slices.Compact(asked) {
		postings := x.postings[unique.Make(term)]
		if len(postings) == 0 && pair(term) { // Most such pairs straddle two words.
			continue
		}
		having := float64(max(1, len(postings)))
		rarity := math.Log(1 + (float64(len(x.documents))-having+0.5)/(having+0.5))
		most += rarity
		for _, p := range postings {
			scores[p.document] += rarity * float64(p.strength)
		}
	}
	var best []hit
	for i, score := range scores {
		if d := x.documents[i]; score > 0 && (d.public || !onlyPublic) {
			at, _ := slices.BinarySearchFunc(best, score/most, func(h hit, score float64) int { return cmp.Or(cmp.Compare(score, h.score), -1) })
			best = slices.Insert(best, at, hit{id: d.id, score: score / most})
			best = best[:min(len(best), limit+1)]
		}
	}
	for i := range best {
		rival := best[0].score
		if i == 0 {
			if rival = 0; len(best) > 1 {
				rival = best[1].score
			}
		}
		best[i].confidence = max(0, best[i].score-rivalWeight*rival)
	}
	return best[:min(len(best), limit)]
}
