//go:build real

package testbrowser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Screen is the size of the browser's window.
type Screen struct {
	Name          string
	Width, Height int64
}

// The screens that Look tries.
var (
	Desktop = Screen{"desktop", 1360, 850}
	Phone   = Screen{"phone", 390, 800}
)

// Resize changes the window, and waits for the page to be drawn in it.
func (b *Browser) Resize(s Screen) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(s.Width, s.Height))
	b.drawn()
}

func (b *Browser) drawn() {
	b.t.Helper()
	Eval[any](b.Element, "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))")
}

func (b *Browser) prefer(scheme string) {
	b.t.Helper()
	must(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.drawn()
}

// Look checks the page as it stands: every control has a name, and neither screen scrolls sideways.
// If SCREENSHOTS names a folder, it saves NAME-LANGUAGE-SCREEN-THEME.png there for each screen and theme.
func (b *Browser) Look(name string) {
	b.t.Helper()
	controls := append([]string{"button", "link"}, fieldRoles...)
	for _, node := range must(b, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if role := textOf(node.Role); !node.Ignored && slices.Contains(controls, role) {
			assert.NotEmpty(b.t, textOf(node.Name), "%s has a %s without a name", name, role)
		}
	}
	for _, screen := range []Screen{Phone, Desktop} {
		b.Resize(screen)
		assert.LessOrEqual(b.t, Eval[int64](b.Element, "(page) => page.scrollWidth"), screen.Width, "%s is wider than a %s", name, screen.Name)
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			b.save(filepath.Join(folder, fmt.Sprintf("%s-%.2s-%s", name, b.language, screen.Name)), screen)
		}
	}
}

// save makes the window as tall as the page, so that what is fixed to its edges is drawn where it belongs.
func (b *Browser) save(stem string, screen Screen) {
	b.t.Helper()
	defer b.Resize(screen)
	b.Resize(Screen{Width: screen.Width, Height: Eval[int64](b.Element, `(page) => page.querySelector("dialog[open]") ? innerHeight : page.scrollHeight`)})
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(scheme)
		require.NoError(b.t, b.Screenshot(stem+"-"+scheme+".png"))
	}
}

// Screenshot saves what is in the window as a PNG file.
func (b *Browser) Screenshot(path string) error {
	image, err := run(b, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, image, 0o644)
}

func (b *Browser) showFailure() {
	text, err := try[string](b.Element, shownText)
	b.t.Logf("the page shows (error %v): %s", err, text)
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		assert.NoError(b.t, b.Screenshot(filepath.Join(folder, "failed-"+strings.ReplaceAll(b.t.Name(), "/", "-")+".png")))
	}
}
