package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/internal/config"
	"holdfast/routing"
	"holdfast/webhook"
)

const problemType = "application/problem+json"

var errNoRoute = errors.New("there is no such route; /openapi.json lists them")

// problem says what a client may know of an error. A store's own errors can
// name addresses and credentials, so they never leave the process.
func (s *server) problem(operation string, err error) error {
	if _, known := errors.AsType[huma.StatusError](err); known {
		return err
	}
	if problem := cmp.Or(s.historyProblem(err), s.resultProblem(err), seriesProblem(err), workbenchProblem(err), assistProblem(err)); problem != nil {
		return problem
	}
	switch {
	case errors.Is(err, acd.ErrUnavailable): // The tenant has logged it.
		return huma.Error503ServiceUnavailable("the store is unavailable; a change may or may not have been made, and is safe to repeat")
	case errors.Is(err, chat.ErrBusy):
		return tooSoon(err.Error(), time.Second)
	case isAny(err, routing.ErrTooManyChats, routing.ErrChatEnded, routing.ErrNotOffered, routing.ErrNotForChats, routing.ErrMessageDiffers, routing.ErrChatFull):
		return huma.Error409Conflict(err.Error())
	case isAny(err, chat.ErrOpening, routing.ErrMessageShape, routing.ErrNotARating):
		return invalid(err)
	case isAny(err, routing.ErrNoAgent, routing.ErrNoContact, routing.ErrNoChat, routing.ErrNoQueue, config.ErrNoItem, webhook.ErrNoHook, errNoToken, errNoUser, errNoRoute, errNoTenant):
		return huma.Error404NotFound(err.Error())
	case isAny(err, acd.ErrTooManyTenants, acd.ErrTableFull, config.ErrFull, config.ErrLastQueue,
		routing.ErrNotWaiting, routing.ErrNotTalking, routing.ErrNobodyFree, routing.ErrNotRecorded,
		routing.ErrConsulting, routing.ErrNotAMonitor, routing.ErrNotConsulted, routing.ErrNotWrappingUp, routing.ErrNothingToCode,
		routing.ErrQueueClosed, routing.ErrNotMovable, routing.ErrNoDialling, routing.ErrOnThePhone, routing.ErrTooManySkills):
		return huma.Error409Conflict(err.Error())
	case isAny(err, routing.ErrUnknownCode, routing.ErrNotAllowed, routing.ErrNoOwnQueue):
		return invalid(err)
	}
	s.Log.Error("a request failed", zap.String("operation", operation), zap.Error(err))
	return huma.Error500InternalServerError("the request failed; the server's log says why")
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func invalid(err error) error { return huma.Error422UnprocessableEntity(err.Error()) }

// confidential marks a route whose body holds a password.
func confidential(op *huma.Operation) { op.Metadata = map[string]any{"confidential": true} }

// withhold keeps a confidential body out of the problem that refuses it, which clients show and log.
func withhold(ctx huma.Context, _ string, body any) (any, error) {
	if problem, is := body.(*huma.ErrorModel); is && ctx.Operation().Metadata["confidential"] == true {
		for _, detail := range problem.Errors {
			detail.Value = nil
		}
	}
	return body, nil
}

// refuse answers with an error's problem.
func (s *server) refuse(w http.ResponseWriter, operation string, err error) {
	err = s.problem(operation, err)
	if with, ok := errors.AsType[huma.HeadersError](err); ok {
		maps.Copy(w.Header(), with.GetHeaders())
	}
	problem, _ := errors.AsType[huma.StatusError](err)
	writeProblem(w, problem)
}

// writeProblem answers a request that no operation will see.
func writeProblem(w http.ResponseWriter, problem huma.StatusError) {
	if problem.GetStatus() == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="holdfast"`)
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem) // If this fails, the client has gone.
}

// unrouted replaces the mux's plain-text refusals with problems, and keeps its Allow header.
type unrouted struct {
	http.ResponseWriter
	rest bool
}

func (u *unrouted) WriteHeader(status int) {
	detail := errNoRoute.Error()
	switch {
	case status == http.StatusMethodNotAllowed:
		detail = "this route takes " + u.Header().Get("Allow")
	case !u.rest:
		detail = "there is no such route; /v1 is served only by processes with the api role"
	}
	u.Header().Del("Location")
	if status < http.StatusBadRequest { // A redirect to a tidier path that has no route either.
		status = http.StatusNotFound
	}
	writeProblem(u.ResponseWriter, huma.NewError(status, detail))
}

func (u *unrouted) Write(text []byte) (int, error) { return len(text), nil }
