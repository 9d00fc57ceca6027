package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"go.uber.org/zap"

	"holdfast/api"
	"holdfast/gateway"
)

func (p *process) handler() http.Handler {
	return api.Handler(api.Options{
		Service: p.service, Metrics: p.registry, REST: p.has("api"), Version: version(), Log: p.log, Starting: p.starting,
		Webhooks: p.webhooks, RequestsPerMinute: p.requestsPerMinute,
		History: p.history, Results: p.results, Series: p.series,
		Chats: p.chats, Assist: p.assist, EraseReplies: gateway.Erase,
	})
}

// profiles leaves out the command line, which may hold passwords.
func profiles() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return mux
}

func (p *process) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(p.log), ConnContext: api.ConnContext,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
