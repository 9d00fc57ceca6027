package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/acd"
	"holdfast/knowledge"
	"holdfast/ticket"
)

var errNoReply = errors.New("no such canned reply")

// A CannedReplyDraft is what an editor writes.
type CannedReplyDraft struct {
	Title   string   `json:"title" maxLength:"200"`
	Text    string   `json:"text" maxLength:"10000"`
	Queues  []string `json:"queues,omitempty" nullable:"false" maxItems:"100" doc:"Those that it is for. None means all."`
	Version string   `json:"version,omitempty" doc:"Stands in for If-Match."`
	ID      string   `json:"id,omitempty" readOnly:"true"`
}

type cannedRequest struct {
	Scope
	Paging
	Queue string `query:"queue" doc:"Only those that are for this queue, or for all."`
}

func (s *server) cannedRoutes() {
	editors := supervisors.unscoped()
	route(s, everyRole, "GET /v1/replies", "list-replies", "List the canned replies, by title", s.listReplies)
	route(s, editors, "POST /v1/replies", "create-reply", "Add a canned reply", s.createReply, created)
	route(s, editors, "PUT /v1/replies/{id}", "put-reply", "Replace a canned reply", s.putReply)
	route(s, editors, "DELETE /v1/replies/{id}", "delete-reply", "Delete a canned reply", deleteRow(s, knowledge.Replies, errNoReply))
}

// within narrows the queues that something is for to the principal's, and reports whether it is for any of theirs. None means all.
func (p Principal) within(queues []string) ([]string, bool) {
	theirs := slices.DeleteFunc(append([]string{}, queues...), func(queue string) bool { return !p.seesQueue(queue) })
	return theirs, len(queues) == 0 || len(theirs) > 0
}

func (s *server) listReplies(ctx context.Context, in *cannedRequest) (*reply[List[knowledge.CannedReply]], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	var all []knowledge.CannedReply
	for _, r := range knowledge.Replies.All(rows, "") {
		queues, theirs := principalOf(ctx).within(r.Queues)
		if r.Queues = queues; theirs && (in.Queue == "" || len(queues) == 0 || slices.Contains(queues, in.Queue)) {
			all = append(all, r)
		}
	}
	return page(in.Paging, all, func(r knowledge.CannedReply) string { return byTitle(r.Title, r.ID) }, asItIs)
}

func (s *server) createReply(ctx context.Context, in *addition[CannedReplyDraft]) (*versioned[knowledge.CannedReply], error) {
	return s.storeReply(ctx, IDPath{in.Scope, ticket.NewID()}, in.Body, func(acd.Rows) error { return nil })
}

func (s *server) putReply(ctx context.Context, in *revision[CannedReplyDraft]) (*versioned[knowledge.CannedReply], error) {
	return s.storeReply(ctx, in.IDPath, in.Body, func(rows acd.Rows) error {
		if was, found := knowledge.Replies.Get(rows, in.ID); found {
			return Condition{IfMatch: in.IfMatch}.or(in.Body.Version).check(was.Version)
		}
		return errNoReply
	})
}

func (s *server) storeReply(ctx context.Context, at IDPath, d CannedReplyDraft, check func(acd.Rows) error) (*versioned[knowledge.CannedReply], error) {
	r := knowledge.CannedReply{ID: at.ID, Title: strings.TrimSpace(d.Title), Text: d.Text, Queues: append([]string{}, d.Queues...), Version: ticket.NewID()}
	if err := cmp.Or(filled("title", r.Title), filled("text", r.Text)); err != nil {
		return nil, err
	}
	aim(ctx, r.ID)
	err := s.transact(ctx, at.Scope, func(tx *acd.Tx) error {
		c := inForce(tx.Floor())
		for _, queue := range r.Queues {
			if _, exists := c.Queue(queue); !exists {
				return invalid(fmt.Errorf("there is no queue %.128q", queue))
			}
		}
		return cmp.Or(check(tx.Rows), knowledge.Replies.Put(tx, r.ID, r))
	})
	return &versioned[knowledge.CannedReply]{etag(r.Version), r}, err
}
