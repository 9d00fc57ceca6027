package text

import (
	"sync"

	"github.com/go-ego/gse"
)

// segmenter takes seconds and over 100 MB to load, so tenants share it and a site that sees no Chinese never has it.
var segmenter = sync.OnceValue(func() *gse.Segmenter {
	s := &gse.Segmenter{SkipLog: true, NotLoadHMM: true}
	_ = s.LoadDictEmbed("zh_s") // It reads only what is compiled in, and returns no error.
	return s
})

// A sentence is a plain text and its words.
type sentence struct {
	text  string
	bytes []byte
	words []word
	// wordAt gives the word that each byte is in. A space has the word before it.
	wordAt []int32
}

// segment cuts a plain text into words. The dictionary's come first, and the segmenter gets the Chinese between them.
func segment(text string, dictionary *phrases[string]) *sentence {
	s := &sentence{text: text, bytes: []byte(text), words: make([]word, 0, len(text)/3+1), wordAt: make([]int32, len(text))}
	for piece := range pieces(text) {
		s.add(piece)
	}
	names, rest := dictionary.find(s), s.words
	s.words = rest[:0] // There are never more words than pieces read so far.
	for len(rest) > 0 {
		named := len(text)
		if len(names) > 0 {
			named = names[0].from
		}
		w, n := rest[0], 1
		switch {
		case w.from == named:
			for w.to, w.kind, names = names[0].to, name, names[1:]; n < len(rest) && rest[n].from < w.to; {
				n++
			}
			s.add(w)
		case w.kind == chinese:
			for ; n < len(rest) && rest[n].kind == chinese && rest[n].from == w.to && w.to < named; n++ {
				w.to = rest[n].to
			}
			for _, cut := range segmenter().Segment(s.bytes[w.from:w.to]) {
				s.add(word{w.from + cut.Start(), w.from + cut.End(), chinese})
			}
		default:
			s.add(w)
		}
		rest = rest[n:]
	}
	return s
}

func (s *sentence) add(w word) {
	for i := w.from; i < min(w.to+1, len(s.wordAt)); i++ {
		s.wordAt[i] = int32(len(s.words))
	}
	s.words = append(s.words, w)
}
