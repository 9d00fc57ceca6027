//go:build real

package testbrowser

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
)

// faults collects what a sound page never causes.
type faults struct {
	origin    string
	mu        sync.Mutex
	seen      []string
	tolerated []*regexp.Regexp
}

// Tolerate excuses the console errors that match a pattern. Chromium logs every refused or broken
// request, as "Failed to load resource: the server responded with a status of 409 (Conflict) URL".
func (b *Browser) Tolerate(pattern string) {
	b.faults.tolerated = append(b.faults.tolerated, regexp.MustCompile(pattern))
}

func (f *faults) notice(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		f.add("uncaught: " + describe(e.ExceptionDetails))
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			text := "console.error:"
			for _, argument := range e.Args {
				text += " " + string(argument.Value) + argument.Description
			}
			f.add(text)
		}
	case *log.EventEntryAdded: // Breaches of the content security policy come this way.
		if e.Entry.Level == "error" {
			f.add(e.Entry.Text + " " + e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		// The browser's own controls, such as a date field's, draw with data: URLs.
		if url := e.Request.URL; !strings.HasPrefix(url, f.origin+"/") && !strings.HasPrefix(url, "data:") {
			f.add("a request to another origin: " + url)
		}
	}
}

func (f *faults) add(fault string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen = append(f.seen, fault)
}

// untolerated takes the faults seen so far.
func (f *faults) untolerated() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	seen := f.seen
	f.seen = nil
	return slices.DeleteFunc(seen, func(fault string) bool {
		return slices.ContainsFunc(f.tolerated, func(r *regexp.Regexp) bool { return r.MatchString(fault) })
	})
}

func describe(e *runtime.ExceptionDetails) string {
	if e.Exception == nil {
		return e.Text
	}
	return e.Text + " " + e.Exception.Description
}
