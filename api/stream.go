package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"holdfast/routing"
)

const (
	eventStreamType = "text/event-stream"
	// frameTimeout is how long a client may take over one message. It stands in for the server's own timeouts.
	frameTimeout = 10 * time.Second
)

type streamRequest struct {
	Scope
	Agent string `query:"agent" doc:"Only this agent's desk. An agent always gets their own."`
}

func describeStream[T any](s *server) func(*huma.Operation) {
	return func(op *huma.Operation) {
		op.Description = "Server-sent events named snapshot and update, each with this as its data."
		message := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
		op.Responses = map[string]*huma.Response{"200": {Description: "The stream", Content: map[string]*huma.MediaType{eventStreamType: {Schema: message}}}}
	}
}

func (s *server) stream(ctx context.Context, in *streamRequest) (*huma.StreamResponse, error) {
	p := principalOf(ctx)
	view := viewpoint{Grant: p.Grant, desk: in.Agent}
	if p.Role == RoleAgent && view.desk == "" {
		view.desk = p.Agent
	}
	var refusal error
	// The view catches up with the store, which keeps a client from going back in time when it changes nodes.
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		if view.desk != "" && view.desk != p.Agent {
			refusal = p.needAgent(f, view.desk)
		}
	})
	if err = cmp.Or(err, refusal); err != nil {
		return nil, err
	}
	v, leave, err := s.boards.join(t, p.actor(), view)
	if err != nil {
		return nil, huma.Error429TooManyRequests(err.Error())
	}
	context.AfterFunc(ctx, leave)
	return s.pour(ctx, func() (frame []byte, open bool) {
		select {
		case frame, open = <-v.frames:
		case <-ctx.Done():
		}
		return frame, open
	}), nil
}

func eventFrame(event string, message any) []byte {
	data, _ := json.Marshal(message) // It holds only the API's plain types.
	return slices.Concat([]byte("event: "+event+"\ndata: "), data, []byte("\n\n"))
}

// pour writes frames until there are no more, the client goes or falls behind, or its credential no longer grants what it did.
func (s *server) pour(ctx context.Context, next func() (frame []byte, open bool)) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(hc huma.Context) {
		_, w := humago.Unwrap(hc)
		w.Header().Set("Content-Type", eventStreamType)
		w.Header().Set("X-Accel-Buffering", "no") // For nginx.
		expectAcks(ctx)
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Time{}) // If the connection has gone, the first write says so.
		// A browser would wait 3 s before it reconnects.
		for frame, open := []byte("retry: 1000\n\n"), true; open; frame, open = next() {
			if p, err := s.recheck(ctx); err != nil || !p.equal(principalOf(ctx)) {
				return
			}
			if control.SetWriteDeadline(time.Now().Add(frameTimeout)) != nil {
				return
			}
			if _, err := w.Write(frame); err != nil || control.Flush() != nil {
				return
			}
		}
	}}
}
