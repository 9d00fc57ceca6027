package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

func (s *server) floorRoutes() {
	route(s, everyRole, "GET /v1/stream", "stream", "Follow the floor, or one agent's desk", s.stream, describeStream[StreamMessage](s))
	route(s, everyRole, "GET /v1/site", "get-site", "Get what a desk needs of the configuration", s.getSite)
	route(s, watchers, "GET /v1/alerts", "list-alerts", "List the alerts that stand, oldest first", s.listAlerts)
	route(s, watchers.unscoped(), "GET /v1/nodes", "list-nodes", "List the cluster's processes, by id", s.listNodes)
	route(s, watchers, "GET /v1/queues/{name}/closure", "get-closure", "Get a queue's closure, and the choices for one", s.getClosure)
	route(s, supervisors, "PUT /v1/queues/{name}/closure", "close-queue", "Close a queue now", s.closeQueue)
	route(s, supervisors, "DELETE /v1/queues/{name}/closure", "reopen-queue", "End a queue's closure", s.reopenQueue)
	route(s, supervisors, "PATCH /v1/agents", "edit-agents", "Change the state or skills of many agents, or of none", s.editTeam)
	route(s, supervisors, "POST /v1/contacts/{key}/move", "move", "Put a waiting caller in another queue, with their wait", s.move, func(op *huma.Operation) {
		op.Description = "Answers 200 once they are there, or 202 if that is still pending after 5 s."
	})
	route(s, staff, "POST /v1/calls", "call", "Ring an agent, and then a customer", s.placeCall, func(op *huma.Operation) {
		op.DefaultStatus = http.StatusAccepted
	})
}
