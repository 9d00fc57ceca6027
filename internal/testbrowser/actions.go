//go:build real

package testbrowser

import (
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// aim gives the middle of an element that is enabled, still and uncovered. The page can
// still shift before the mouse comes down, so it keeps the click from anything else.
const aim = `async (e) => {
	e.scrollIntoView({block: "nearest", inline: "nearest"});
	const middle = () => { const r = e.getClientRects()[0]; return [r.x + r.width / 2, r.y + r.height / 2] };
	const before = middle();
	await new Promise(requestAnimationFrame);
	if (e.disabled || e.ariaDisabled === "true") throw Error("it is disabled");
	if (String(before) !== String(middle())) throw Error("it is moving");
	if (!e.contains(e.getRootNode().elementFromPoint(...before))) {
		e.scrollIntoView({block: "center"});
		throw Error("it is covered");
	}
	const aiming = window.aiming = new AbortController();
	addEventListener("click", (click) => {
		if (click.composedPath().includes(e)) return aiming.abort();
		click.preventDefault();
		click.stopImmediatePropagation();
	}, {capture: true, signal: aiming.signal});
	return before;
}`

// missed tells whether the click that was aimed has failed to arrive.
const missed = `() => { const missed = window.aiming?.signal.aborted === false; window.aiming?.abort(); return missed }`

// Click clicks the element's middle, once.
func (e Element) Click() {
	e.b.t.Helper()
	e.b.Until(e.String()+" is clicked", func() error {
		at, err := try[[2]float64](e, aim)
		if err != nil {
			return err
		}
		e.b.do(chromedp.MouseClickXY(at[0], at[1]))
		if Eval[bool](e.b.Element, missed) {
			return errors.New("it moved from under the mouse")
		}
		return nil
	})
}

// Fill replaces a field's text. A date is given as 2026-04-03.
func (e Element) Fill(text string) {
	e.b.t.Helper()
	typed := Eval[bool](e, `(e, text) => {
		e.focus();
		if (e.getRootNode().activeElement !== e) throw Error("it takes no focus");
		if (!/date|time/.test(e.type)) return e.select(), true;
		e.value = text;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return false;
	}`, text)
	if typed {
		e.b.Press(kb.Delete)
		must(e.b, input.InsertText, input.InsertTextParams{Text: text})
	}
}

// Choose picks the option of a select by its text.
func (e Element) Choose(option string) {
	e.b.t.Helper()
	Eval[any](e, `(e, text) => {
		const option = [...e.options].find((o) => o.text === text && !o.disabled);
		if (!option) throw Error("its options are " + [...e.options].map((o) => o.text));
		option.selected = true;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
	}`, option)
}

// TabTo presses Tab until the element has the focus, and shows that it has.
func (e Element) TabTo() {
	e.b.t.Helper()
	const most = 200 // A count and not a time, which a slow machine would run out of.
	for range most {
		if Eval[bool](e, `(e) => e.matches(":focus-visible")`) {
			return
		}
		e.b.Press(kb.Tab)
	}
	e.b.t.Fatalf("%d presses of Tab did not reach %s", most, e)
}

// Await waits until the element is there.
func (e Element) Await() {
	e.b.t.Helper()
	e.Text()
}

// Gone waits until the element is not there.
func (e Element) Gone() {
	e.b.t.Helper()
	e.b.Until(e.String()+" is gone", func() error {
		if _, err := e.find(); !errors.Is(err, errAbsent) {
			return errors.Join(errors.New("it is there"), err)
		}
		return nil
	})
}

// Text returns what the element shows, with one space for each run of white space.
func (e Element) Text() string {
	e.b.t.Helper()
	return Eval[string](e, shownText)
}

// Value returns what a field holds.
func (e Element) Value() string {
	e.b.t.Helper()
	return Eval[string](e, "(e) => e.value")
}

// Shows waits until the element's Text has all of these in it.
func (e Element) Shows(texts ...string) {
	e.b.t.Helper()
	e.awaitText("shows", true, texts)
}

// Lacks waits until the element is there, and its Text has none of these in it.
func (e Element) Lacks(texts ...string) {
	e.b.t.Helper()
	e.awaitText("lacks", false, texts)
}

func (e Element) awaitText(verb string, wanted bool, texts []string) {
	e.b.t.Helper()
	e.b.Until(fmt.Sprintf("%s %s %q", e, verb, texts), func() error {
		shown, err := try[string](e, shownText)
		for _, text := range texts {
			if err == nil && strings.Contains(shown, text) != wanted {
				err = fmt.Errorf("it shows %q", shown)
			}
		}
		return err
	})
}
