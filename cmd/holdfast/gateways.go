package main

import (
	"net/http"
	"strings"

	"holdfast/gateway"
)

// withGateways sends the public routes to a handler of their own, so that no path under their prefix reaches the rest.
func (p *process) withGateways(private http.Handler) http.Handler {
	if !p.has("api") {
		return private
	}
	public := gateway.Handler(gateway.Options{Service: p.service, Chats: p.chats, Proxies: p.proxies, Log: p.log, Metrics: p.registry})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, gateway.Prefix) {
			public.ServeHTTP(w, r)
		} else {
			private.ServeHTTP(w, r)
		}
	})
}
