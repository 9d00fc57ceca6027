//go:build real

package testbrowser

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// patience bounds every wait. Only a failing test spends it.
const patience = 30 * time.Second

// A Language is what the browser asks pages for.
type Language string

// The console's languages.
const (
	English Language = "en-GB"
	Chinese Language = "zh-CN"
)

// A Browser is one person's Chromium, with cookies of its own. As an Element it is the whole page.
type Browser struct {
	Element
	t        testing.TB
	ctx      context.Context
	language Language
	faults   faults
}

// Open starts Chromium, as named by CHROMIUM or found on PATH, and loads the site at origin. It skips the test if there is none.
func Open(t testing.TB, origin string, language Language) *Browser {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Skip("chromium is not installed")
	}
	b := &Browser{t: t, language: language, faults: faults{origin: origin}}
	b.Element = Element{b: b}
	// Asking who is signed in is how a page learns that nobody is.
	b.Tolerate(`status of 401 .*/v1/session$`)

	ctx, stop := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(3 * patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("accept-lang", string(language)), chromedp.Flag("force-prefers-reduced-motion", true),
	})...)
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.faults.notice), chromedp.WithErrorf(func(string, ...any) {}))
	t.Cleanup(func() {
		defer stop()
		for _, fault := range b.faults.untolerated() {
			t.Errorf("the browser reported: %s", fault)
		}
		if t.Failed() {
			b.showFailure()
		}
	})
	require.NoError(t, chromedp.Do(b.ctx), "start Chromium")
	// A zone that no test's site has, so that a time shown in the browser's own is noticed.
	must(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Pacific/Pago_Pago"})
	must(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.Resize(Desktop)
	b.do(chromedp.Navigate(origin))
	return b
}

// Go moves to an address within the page, such as "#/desk".
func (b *Browser) Go(hash string) {
	b.t.Helper()
	Eval[string](b.Element, "(_, hash) => location.hash = hash", hash)
}

// Navigate loads another page.
func (b *Browser) Navigate(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// Reload loads the page again.
func (b *Browser) Reload() {
	b.t.Helper()
	b.do(chromedp.Reload())
}

// Press types text or keys, such as kb.Enter, at whatever has the focus.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, func(k *input.DispatchKeyEventParams) {
		// As from a real keyboard: only then does a page that cancels the key also cancel its character.
		if k.Type == kb.KeyDown {
			k.Type = input.DispatchKeyEventTypeRawKeyDown
		}
	}))
}

// Until polls until check passes, or fails the test with its last error.
func (b *Browser) Until(what string, check func() error) {
	b.t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited %s until %s: %v", patience, what, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func run[T any](b *Browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *Browser) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := run(b, action)
	require.NoError(b.t, err)
}

func call[P, R any](b *Browser, command cdp.Command[P, R], params P) (R, error) {
	return run(b, func(ctx context.Context, t *chromedp.Target) (R, error) { return cdp.Call(ctx, t, command, params) })
}

func must[P, R any](b *Browser, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := call(b, command, params)
	require.NoError(b.t, err)
	return result
}
