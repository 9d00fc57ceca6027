//go:build real

package testbrowser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, policy, page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = io.WriteString(w, "<!DOCTYPE html><html><body>"+page)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAFormIsWorkedByRolesAndLabels(t *testing.T) {
	b := Open(t, serve(t, "", `<button hidden>Send</button>
		<form onsubmit="out.value = [who.value, queue.value, day.value, navigator.language]; return false">
		<label>Who <input id=who value=old></label> <label>Queue <select id=queue><option>a<option>b</select></label>
		<label>Day <input id=day type=date></label> <button>Send</button> <output id=out></output></form>
		<table><tr><th>Id<th>Action<tr><td>one<td><button>Drop</button><tr><td>two<td><button onclick="closest('tr').remove()">Drop</button></table>`), Chinese)
	b.Field("Who").Fill("坐席 1")
	b.Field("Queue").Choose("b")
	b.Field("Day").Fill("2026-04-03")
	b.Button("Send").TabTo()
	b.Press(kb.Enter)
	b.Role("status", "").Shows("坐席 1,b,2026-04-03,zh-CN")
	b.Row("two").Button("Drop").Click()
	b.Row("two").Gone()
	b.Look("form")
}

func TestAClickFollowsAButtonThatMovesFromUnderTheMouse(t *testing.T) {
	b := Open(t, serve(t, "", `<p onclick="out.value += 'elsewhere '" onmousedown="keep.hidden = false">
		<button id=keep hidden style="width: 20rem">Keep</button><button onclick="out.value += 'dropped'; event.stopPropagation()">Drop</button>
		</p><output id=out></output>`), English)
	b.Button("Drop").Click()
	require.Equal(t, "dropped", b.Role("status", "").Text())
}

func TestEachKindOfFaultIsNoticed(t *testing.T) {
	elsewhere := serve(t, "", "")
	b := Open(t, serve(t, "style-src 'none'", `<style>p {}</style><img src="`+elsewhere+`/x"><script>console.error("logged"); throw Error("thrown")</script>`), English)
	var seen string
	b.Until("all are noticed", func() error {
		seen += strings.Join(b.faults.untolerated(), "\n")
		for _, want := range []string{"Content Security Policy", "another origin: " + elsewhere, "logged", "thrown"} {
			if !strings.Contains(seen, want) {
				return fmt.Errorf("%q is not among: %s", want, seen)
			}
		}
		return nil
	})
	require.Empty(t, b.faults.untolerated())
}
