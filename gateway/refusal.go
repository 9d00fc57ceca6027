package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/routing"
)

// A refusal is an error that a stranger may read.
type refusal struct {
	status       int
	code, detail string
	wait         time.Duration
}

func (r *refusal) Error() string { return r.detail }

func invalid(detail string) error {
	return &refusal{status: http.StatusUnprocessableEntity, code: "invalid", detail: detail}
}

func unproven(code, detail string) error {
	return &refusal{status: http.StatusUnauthorized, code: code, detail: detail}
}

// refusalOf returns nil for an error that is nobody's but ours.
func refusalOf(err error) *refusal {
	if r, is := errors.AsType[*refusal](err); is {
		return r
	}
	for _, known := range []struct {
		err    error
		status int
		code   string
	}{
		{routing.ErrNoChat, http.StatusNotFound, "no_chat"},
		{routing.ErrChatEnded, http.StatusConflict, "ended"},
		{routing.ErrChatFull, http.StatusConflict, "full"},
		{routing.ErrMessageDiffers, http.StatusConflict, "id_taken"},
		{routing.ErrMessageShape, http.StatusUnprocessableEntity, "invalid"},
		{routing.ErrNotARating, http.StatusUnprocessableEntity, "invalid"},
		{chat.ErrOpening, http.StatusUnprocessableEntity, "invalid"},
	} {
		if errors.Is(err, known.err) {
			return &refusal{status: known.status, code: known.code, detail: err.Error()}
		}
	}
	for _, passing := range []error{acd.ErrUnavailable, chat.ErrBusy, routing.ErrTooManyChats, routing.ErrNoQueue, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, passing) {
			return &refusal{http.StatusServiceUnavailable, "unavailable", "chat is unavailable just now; send it again", time.Second}
		}
	}
	return nil
}

// refuse answers with an RFC 9457 problem, and returns its status.
func (s *server) refuse(r *request, err error) int {
	why := refusalOf(err)
	if why == nil {
		s.Log.Error("a gateway's request failed", zap.String("route", r.Pattern), zap.Error(err))
		why = &refusal{status: http.StatusInternalServerError, code: "fault", detail: "something went wrong"}
	}
	if why.wait > 0 {
		r.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(why.wait.Seconds()))))
	}
	r.w.Header().Set("Content-Type", "application/problem+json")
	r.w.WriteHeader(why.status)
	_ = json.NewEncoder(r.w).Encode(map[string]any{"status": why.status, "title": http.StatusText(why.status), "code": why.code, "detail": why.detail})
	return why.status
}
