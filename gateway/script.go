package gateway

import (
	"bytes"
	_ "embed"
	"io"
	"net/http"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

// script is built from ../console/widget by "make console".
//
//go:embed dist/widget.js
var script []byte

const trialPage = `<!doctype html>
<html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Try the chat</title><link rel="icon" href="data:,">
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 36em; margin: 15vh auto; padding: 0 1.5em">
<h1>Try the chat</h1>
<p>This page stands for your site. Open the chat in the corner and write: it joins the gateway's queue, like any customer's.</p>
<p>The page goes once the gateway lists its <code>origins</code>.</p>
<script src="widget.js" async></script>
`

func serveScript(r *request) error {
	h := r.w.Header()
	h.Set("Content-Type", "text/javascript; charset=utf-8")
	h.Set("Cache-Control", "public, max-age=300")
	h.Set("Cross-Origin-Resource-Policy", "cross-origin")
	h.Set("Access-Control-Allow-Origin", "*") // For a tag with an integrity attribute.
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(script))
	}))(r.w, r.Request)
	return nil
}

func serveTrial(r *request) error {
	if len(r.gateway.Origins) > 0 {
		return &refusal{status: http.StatusNotFound, code: "no_trial", detail: "the gateway has origins, so its widget works only there"}
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.Header().Set("Content-Security-Policy", "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
	_, _ = io.WriteString(r.w, trialPage) // A browser that has gone needs no page.
	return nil
}
