package api_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/knowledge"
)

const (
	someArticle = `{"title": "Refunds", "body": "Within five days."}`
	someReply   = `{"title": "Hello", "text": "How can I help?"}`
	forEditors  = forAdmins | bySupervisor
)

var _ = allow(
	rule{route: "GET /v1/articles", who: forEveryRole},
	rule{route: "GET /v1/articles/search", who: forEveryRole, path: "/v1/articles/search?q=refund"},
	rule{route: "GET /v1/articles/{id}", who: forEveryRole},
	rule{route: "POST /v1/articles", who: forEditors, body: someArticle},
	rule{route: "PUT /v1/articles/{id}", who: forEditors, body: someArticle},
	rule{route: "DELETE /v1/articles/{id}", who: forEditors},
	rule{route: "GET /v1/replies", who: forEveryRole},
	rule{route: "POST /v1/replies", who: forEditors, body: someReply},
	rule{route: "PUT /v1/replies/{id}", who: forEditors, body: someReply},
	rule{route: "DELETE /v1/replies/{id}", who: forEditors},
)

func TestSearchOnEveryNodeFollowsEdits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := s.browser("192.0.2.1").at(s.node())
	found := func(query string) (titles []string) {
		var matches api.List[knowledge.ArticleMatch]
		require.NoError(t, json.Unmarshal(other.send("GET /v1/articles/search?q="+url.QueryEscape(query), "", "Authorization", "Bearer "+admin).Body.Bytes(), &matches))
		for _, m := range matches.Items {
			titles = append(titles, m.Title)
		}
		return titles
	}
	require.Empty(t, found("refunded"))
	made := s.expect(201, admin, "POST /v1/articles", someArticle)
	path := "/v1/articles/" + decode[knowledge.Article](t, made).ID
	require.Equal(t, []string{"Refunds"}, found("refunded"))
	require.NotContains(t, s.expect(200, s.tokenFor("acme"), "GET /v1/articles/search?q=refund", "").body, "Refunds")

	edited := strings.Replace(made.body, "Refunds", "退款流程", 1)
	s.expect(200, admin, "PUT "+path, edited)
	s.expect(412, admin, "PUT "+path, edited)
	s.expect(422, admin, "PUT "+path, `{"title": " ", "body": "x"}`)
	require.Empty(t, found("refunded"))
	require.Equal(t, []string{"退款流程"}, found("怎么退款"))

	s.expect(204, admin, "DELETE "+path, "")
	s.expect(404, admin, "PUT "+path, someArticle)
	require.Empty(t, found("怎么退款"))
}

func TestCannedRepliesAreListedForTheirQueues(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.expect(201, admin, "POST /v1/replies", someReply)
	made := s.expect(201, admin, "POST /v1/replies", `{"title": "bill", "text": "<b>", "queues": ["billing"]}`)
	s.expect(422, admin, "POST /v1/replies", `{"title": "t", "text": "t", "queues": ["none"]}`)
	texts := func(token, query string) (all []string) {
		for _, r := range decode[api.List[knowledge.CannedReply]](t, s.expect(200, token, "GET /v1/replies"+query, "")).Items {
			all = append(all, r.Text)
		}
		return all
	}
	require.Equal(t, []string{"<b>", "How can I help?"}, texts(admin, "?queue=billing"))
	require.Equal(t, []string{"How can I help?"}, texts(admin, "?queue=sales"))
	require.Equal(t, []string{"How can I help?"}, texts(s.token(api.RoleAgent, "a", "sales"), ""))
	path := "/v1/replies/" + decode[knowledge.CannedReply](t, made).ID
	s.expect(200, admin, "PUT "+path, made.body)
	s.expect(412, admin, "PUT "+path, made.body)
	s.expect(204, admin, "DELETE "+path, "")
	require.Len(t, texts(admin, ""), 1)
}
