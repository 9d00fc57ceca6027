package client

import (
	"context"
	"net/http"

	"holdfast/api"
	"holdfast/knowledge"
	"holdfast/ticket"
)

// AddArticle adds to the knowledge base.
func (c *Client) AddArticle(ctx context.Context, d api.ArticleDraft) (knowledge.Article, error) {
	return call[knowledge.Article](ctx, c, to(http.MethodPost, "articles").with(d))
}

// AddReply adds a canned reply.
func (c *Client) AddReply(ctx context.Context, d api.CannedReplyDraft) (knowledge.CannedReply, error) {
	return call[knowledge.CannedReply](ctx, c, to(http.MethodPost, "replies").with(d))
}

// RaiseTicket raises a ticket for a department.
func (c *Client) RaiseTicket(ctx context.Context, r api.TicketRequest) (ticket.Ticket, error) {
	return call[ticket.Ticket](ctx, c, to(http.MethodPost, "tickets").with(r))
}

// ChangeTicket changes what is given, and leaves the rest.
func (c *Client) ChangeTicket(ctx context.Context, id string, change api.TicketChange) (ticket.Ticket, error) {
	return call[ticket.Ticket](ctx, c, to(http.MethodPut, "tickets", id).with(change))
}

// Comment adds to a ticket.
func (c *Client) Comment(ctx context.Context, id, text string) (ticket.TicketComment, error) {
	return call[ticket.TicketComment](ctx, c, to(http.MethodPost, "tickets", id, "comments").with(api.CommentRequest{Text: text}))
}
