package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
)

// Health is the answer of a process that is alive, or ready.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *server) healthRoutes() {
	ok := &reply[Health]{Health{"ok"}}
	route(s, anyone, "GET /healthz", "get-health", "Whether the process is alive", func(context.Context, *struct{}) (*reply[Health], error) {
		return ok, nil
	})
	route(s, anyone, "GET /readyz", "get-readiness", "Whether the process can do its work", func(context.Context, *struct{}) (*reply[Health], error) {
		if s.starting() || !s.Service.Ready() {
			return nil, huma.Error503ServiceUnavailable("this process is starting, draining or cut off from its store")
		}
		return ok, nil
	})
}

func (s *server) starting() bool { return s.Starting != nil && s.Starting() }
