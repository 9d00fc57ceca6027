package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"holdfast/acd"
	"holdfast/knowledge"
	"holdfast/ticket"
)

var errNoArticle = errors.New("no such article")

// An ArticleDraft is what an editor writes.
type ArticleDraft struct {
	Title     string   `json:"title" maxLength:"200"`
	Body      string   `json:"body" maxLength:"10000" doc:"Plain text. It is what the bot says."`
	Questions []string `json:"questions,omitempty" nullable:"false" maxItems:"100" doc:"Other ways in which customers ask it, each of up to 500 characters."`
	Public    bool     `json:"public,omitempty" doc:"The bot may send it to customers."`
	Version   string   `json:"version,omitempty" doc:"Stands in for If-Match."`
	// An article that was read can be sent back.
	ID        string `json:"id,omitempty" readOnly:"true"`
	UpdatedAt string `json:"updated_at,omitempty" readOnly:"true"`
}

const maxQuestionLength = 500

type articleSearch struct {
	Scope
	Query string `query:"q" required:"true" maxLength:"10000" doc:"Some words, or a customer's whole message."`
	Limit int    `query:"limit" default:"5" minimum:"1" maximum:"50"`
}

func (s *server) articleRoutes() {
	editors := supervisors.unscoped()
	route(s, everyRole, "GET /v1/articles", "list-articles", "List the knowledge base, by title", s.listArticles)
	route(s, everyRole, "GET /v1/articles/search", "search-articles", "Find articles, in English or Chinese, the best first", s.searchArticles)
	route(s, everyRole, "GET /v1/articles/{id}", "get-article", "Get an article", s.getArticle)
	route(s, editors, "POST /v1/articles", "create-article", "Add an article", s.createArticle, created)
	route(s, editors, "PUT /v1/articles/{id}", "put-article", "Replace an article", s.putArticle)
	route(s, editors, "DELETE /v1/articles/{id}", "delete-article", "Delete an article", deleteRow(s, knowledge.Articles, errNoArticle))
}

func deleteRow[T any](s *server, table acd.Table[T], absent error) func(context.Context, *IDPath) (*struct{}, error) {
	return func(ctx context.Context, in *IDPath) (*struct{}, error) {
		return nil, s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
			if !table.Delete(tx, in.ID) {
				return absent
			}
			return nil
		})
	}
}

func (s *server) listArticles(ctx context.Context, in *listRequest) (*reply[List[knowledge.Article]], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	var all []knowledge.Article
	for _, a := range knowledge.Articles.All(rows, "") {
		all = append(all, a)
	}
	return page(in.Paging, all, func(a knowledge.Article) string { return byTitle(a.Title, a.ID) }, asItIs)
}

func byTitle(title, id string) string { return strings.ToLower(title) + "\x00" + id }

func asItIs[T any](value T) T { return value }

func (s *server) searchArticles(ctx context.Context, in *articleSearch) (*reply[List[knowledge.ArticleMatch]], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return list(s.Chats.Library.Search(in.meant(ctx), rows, in.Query, in.Limit), "", nil)
}

func (s *server) getArticle(ctx context.Context, in *IDPath) (*versioned[knowledge.Article], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	a, found := knowledge.Articles.Get(rows, in.ID)
	if !found {
		return nil, errNoArticle
	}
	return &versioned[knowledge.Article]{etag(a.Version), a}, nil
}

func (s *server) createArticle(ctx context.Context, in *addition[ArticleDraft]) (*versioned[knowledge.Article], error) {
	return s.storeArticle(ctx, IDPath{in.Scope, ticket.NewID()}, in.Body, func(acd.Rows) error { return nil })
}

func (s *server) putArticle(ctx context.Context, in *revision[ArticleDraft]) (*versioned[knowledge.Article], error) {
	return s.storeArticle(ctx, in.IDPath, in.Body, func(rows acd.Rows) error {
		if was, found := knowledge.Articles.Get(rows, in.ID); found {
			return Condition{IfMatch: in.IfMatch}.or(in.Body.Version).check(was.Version)
		}
		return errNoArticle
	})
}

func (s *server) storeArticle(ctx context.Context, at IDPath, d ArticleDraft, check func(acd.Rows) error) (*versioned[knowledge.Article], error) {
	a := knowledge.Article{ID: at.ID, Title: strings.TrimSpace(d.Title), Body: d.Body, Questions: []string{}, Public: d.Public, Version: ticket.NewID()}
	for _, question := range d.Questions {
		if question = strings.TrimSpace(question); len([]rune(question)) > maxQuestionLength {
			return nil, invalid(errors.New("a question is longer than 500 characters"))
		} else if question != "" && !slices.Contains(a.Questions, question) {
			a.Questions = append(a.Questions, question)
		}
	}
	if err := cmp.Or(filled("title", a.Title), filled("body", a.Body)); err != nil {
		return nil, err
	}
	aim(ctx, a.ID)
	note(ctx, "public", a.Public)
	err := s.transact(ctx, at.Scope, func(tx *acd.Tx) error {
		a.UpdatedAt = tx.Rows.Now()
		return cmp.Or(check(tx.Rows), knowledge.Articles.Put(tx, a.ID, a))
	})
	return &versioned[knowledge.Article]{etag(a.Version), a}, err
}
