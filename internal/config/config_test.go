package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"holdfast/routing"
)

const oneQueue = "queues: [{name: sales}]\n"

func mustParse(t testing.TB, text string) File {
	t.Helper()
	file, err := Parse("f.yaml", []byte(text))
	require.NoError(t, err)
	return file
}

func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/site.yaml")
	require.NoError(t, err)
	return string(text)
}

func TestAFileIsReadWithItsDefaults(t *testing.T) {
	refunds, orders := routing.NewQueue("refunds"), routing.NewQueue("orders")
	refunds.Skills, refunds.Music = routing.Skills{"refunds": 2}, "local_stream://moh"
	refunds.RingTimeout, refunds.WrapUp, refunds.MaxWait = 25*time.Second, 5*time.Second, 15*time.Minute
	orders.Skills, orders.RetryDelay, orders.MaxWaitTransfer = routing.Skills{"orders": 1}, 500*time.Millisecond, "9000 XML default"

	file, text, err := Read("testdata/site.yaml")
	require.NoError(t, err)
	require.Equal(t, sample(t), string(text))
	require.Equal(t, File{Config: routing.Config{
		Queues: []routing.Queue{refunds, orders},
		Numbers: []routing.Number{{Number: "5000", Destination: routing.Destination{Queue: "refunds"}}, {Number: "+442079460000", Destination: routing.Destination{Menu: &routing.Menu{
			Prompt: "/sounds/menu.wav", Options: map[string]routing.Destination{"1": {Queue: "refunds"}, "2": {Queue: "orders"}}, Timeout: 5 * time.Second, Retries: 2, Default: routing.Destination{Queue: "refunds"},
		}}}},
		Agents: []routing.Profile{
			{ID: "agent-1001", Endpoint: "user/1001", Skills: routing.Skills{"refunds": 3, "orders": 1}},
			{ID: "007", Endpoint: "user/1002", Skills: routing.Skills{"orders": 1}},
		},
	}}, file)
}

func TestUnquotedScalarsKeepTheirText(t *testing.T) {
	for _, text := range []string{"+442079460000", "0044", "1e3", "007", "0x1F", "0o17", "1_000", "1.10", "no", "on", "True", ".inf", "2026-01-02", "123456789012345678901234567890"} {
		file := mustParse(t, strings.ReplaceAll(`
queues:
  - name: TEXT
    skills: {TEXT: 010}
numbers:
  - {number: TEXT, queue: TEXT}
agents:
  - id: TEXT
    endpoint: user/1
`, "TEXT", text))
		require.Equal(t, text, file.Queues[0].Name)
		require.Equal(t, routing.Skills{text: 10}, file.Queues[0].Skills)
		require.Equal(t, routing.Number{Number: text, Destination: routing.Destination{Queue: text}}, file.Numbers[0])
		require.Equal(t, text, file.Agents[0].ID)
	}
}

func TestAMenuDefaultsToItsFirstKeyOnTheKeypad(t *testing.T) {
	for options, want := range map[string]string{`{0: a, 9: b}`: "b", `{"#": b, "*": a}`: "a", `{"*": a, 0: b}`: "b", `{1: a}, default: b`: "b"} {
		file := mustParse(t, "queues: [{name: a}, {name: b}]\nnumbers: [{number: 1, menu: {prompt: p.wav, options: "+options+"}}]")
		require.Equal(t, want, file.Numbers[0].Menu.Default.Queue, options)
	}
}

func TestAnchorsAndMergesShareSettings(t *testing.T) {
	file := mustParse(t, `
x-slow: &slow {ring_timeout: 40s, wrap_up: 9s}
x-base: &base
  ring_timeout: 30s
  max_wait: 1m
queues:
  - wrap_up: 1s
    <<: [*slow, *base]
    name: &first a
    skills: &skills {x: 1}
  - {<<: *base, name: b, max_wait: 2m}
numbers:
  - {number: 1, queue: *first}
agents:
  - {id: 1, endpoint: user/1, skills: {<<: *skills, y: 2}}
`)
	a, b := file.Queues[0], file.Queues[1]
	require.Equal(t, []time.Duration{40 * time.Second, time.Second, time.Minute}, []time.Duration{a.RingTimeout, a.WrapUp, a.MaxWait})
	require.Equal(t, []time.Duration{30 * time.Second, 2 * time.Minute}, []time.Duration{b.RingTimeout, b.MaxWait})
	require.Equal(t, "a", file.Numbers[0].Queue)
	require.Equal(t, routing.Skills{"x": 1, "y": 2}, file.Agents[0].Skills)
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	text := sample(t)
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, saved := range map[string]string{
		"BOM":             "\uFEFF" + text,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"trailing spaces": strings.ReplaceAll(text, "\n", "  \n"),
		"trailing tabs":   strings.ReplaceAll(text, "\n", "\t\n"),
		"no last newline": strings.TrimSpace(text),
		"markers":         "%YAML 1.2\n---\n" + text + "...\n",
		"trailing marker": "---\n" + text + "---\n",
		"leading markers": "---\n---\n" + text,
		"blank keys":      "version:\ntenant: ~\n" + text,
		"tags":            strings.ReplaceAll(text, "007", "!!str 007"),
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, mustParse(t, text), mustParse(t, saved)) })
	}
}

func TestAFaultNamesItsPlaceAndCause(t *testing.T) {
	queue := func(setting string) string { return "queues:\n  - name: sales\n    " + setting }
	number := func(rest string) string { return oneQueue + "numbers:\n  - number: 1\n    " + rest }
	option := func(line string) string {
		return number("menu:\n      prompt: p.wav\n      options:\n        1: sales\n        " + line)
	}
	agent := func(fields string) string { return oneQueue + "agents:\n  - {" + fields + "}\n" }
	for _, c := range []struct{ text, want string }{
		{"", "1:1: the file is empty"},
		{"# nothing\n---\n", "1:1: the file is empty"},
		{"queues: []", "1:1: there are no queues"},
		{"- sales", "1:1: the file must be a mapping"},
		{"queues: {name: sales}", "1:9: queues must be a list"},
		{oneQueue + "---\n" + oneQueue, "3:1: a second YAML document"},
		{"version: 2\nnovelty: 1", "1:10: version 2 needs a newer Holdfast"},
		{"version: one\n" + oneQueue, "1:10: version must be 1"},
		{"tenant: Acme\n" + oneQueue, `1:9: tenant "Acme": it must be`},
		{"Queues: [{name: sales}]", `1:1: unknown key "Queues" in the file; did you mean "queues"?`},
		{"queues:\n\t- name: sales", "2:1: this is not valid YAML: indent with spaces"},
		{"queues: [{name: sales}", "1:9: this is not valid YAML"},
		{"queues: [{name: caf\xe9}]", "1:20: this is not UTF-8"},
		{"q\x00u\x00", "1:2: this is not UTF-8"},
		{"queues: [{name: “sales”}]", "1:17: \"“sales”\" starts with a curly quote"},
		{"queues: [{name: !env QUEUE}]", `1:17: the tag "!env"`},
		{"queues: &q [*q]", `1:13: no anchor "&q"`},
		{"queues: [{wrap_up: 1s}]", `1:10: a queue needs "name"`},
		{"queues:\n  - name: a\n  - name: a", `3:5: queue "a" is already defined on line 2`},
		{queue("name: other"), `3:5: the key "name" is already on line 2`},
		{queue("ring-timout: 5s"), `3:5: unknown key "ring-timout" in a queue; did you mean "ring_timeout"?`},
		{queue("colour: red"), `3:5: unknown key "colour" in a queue; the keys are name,`},
		{queue("wrap_up: 5"), `3:14: wrap_up "5" has no unit`},
		{queue("wrap_up: 5 min"), `3:14: wrap_up "5 min" is not a duration`},
		{queue("wrap_up: -1s"), "3:14: wrap_up \"-1s\" must be from 0s to 1h"},
		{queue("wrap_up: [1s]"), "3:14: wrap_up must be a single value"},
		{queue("ring_timeout: 11m"), "3:19: ring_timeout \"11m\" must be from 1s to 10m"},
		{queue("retry_delay: 99ms"), "3:18: retry_delay \"99ms\" must be from 100ms to 1h"},
		{queue("max_wait: 25h"), "3:15: max_wait \"25h\" must be from 1s to 24h"},
		{queue("music: $${hold_music}"), "3:12: music \"$${hold_music}\": sounds are played literally"},
		{queue(`music: "a\nb"`), `3:12: music "a\nb": it holds a control character`},
		{queue("max_wait_transfer: 1 XML a b"), "3:24: max_wait_transfer \"1 XML a b\": write EXTENSION"},
		{queue("max_wait_transfer: -bleg"), "3:24: max_wait_transfer \"-bleg\": write EXTENSION"},
		{queue("max_wait_sound: a.wav\n    max_wait_transfer: 1"), "4:24: give max_wait_sound or max_wait_transfer"},
		{queue("skills: [a]"), "3:13: skills must give each skill a level"},
		{queue("skills: {a: 0}"), `3:17: skill "a" must be a whole number from 1 to 1000`},
		{queue("<<: 1"), "3:5: << merges a mapping"},
		{number(""), `3:5: number "1" leads nowhere`},
		{number("queue: sales\n    menu: {prompt: p, options: {1: sales}}"), `3:5: a number has both`},
		{number("queue: Sales"), `4:12: number "1": there is no queue "Sales"; did you mean "sales"?`},
		{number("queue: sales\n  - {number: \"1\", queue: sales}"), `5:5: number "1" is already defined on line 3`},
		{number("menu: {prompt: p.wav, options: {}}"), "4:36: the menu leads nowhere"},
		{number("menu: {options: {1: sales}}"), `4:11: a menu needs "prompt"`},
		{number("menu: {prompt: p.wav, options: {1: sales}, default: x}"), `4:57: number "1": there is no queue "x"`},
		{oneQueue + "numbers: [{number: +44 20, queue: sales}]", `2:20: number "+44 20": write it as the switch receives it`},
		{option("2: nowhere"), `8:12: number "1": there is no queue "nowhere"`},
		{option("2:"), `8:9: menu key "2" has no value`},
		{option("01: sales"), `8:9: menu key "01": it must be one of`},
		{option(`"1": sales`), `8:9: the key "1" is already on line 7`},
		{option("*: sales"), `8:9: put the menu key in quotes, "*"`},
		{option("#: sales"), `8:9: put the menu key in quotes, "#"`},
		{agent("id: a"), `3:5: an agent needs "endpoint"`},
		{agent("id: a, endpoint: 1001"), `3:23: endpoint "1001": it must be one dial string`},
		{agent(`id: " a", endpoint: user/1`), `3:10: id " a": it starts or ends with a space`},
		{agent("id: a, endpoint: user/1") + "  - {id: a, endpoint: user/2}", `4:5: agent "a" is already defined on line 3`},
	} {
		t.Run(c.want, func(t *testing.T) {
			file, err := Parse("f.yaml", []byte(c.text))
			require.ErrorContains(t, err, "f.yaml:"+c.want)
			require.NotContains(t, err.Error(), "\n", "one mistake is one fault")
			require.Zero(t, file)
		})
	}
}

func TestAllFaultsComeAtOnceInOrderUpToACap(t *testing.T) {
	text := "agents:\n  - {id: a}\nqueues:\n  - {name: a, wrap_up: 5}\n"
	_, err := Parse("f", []byte(text))
	require.Regexp(t, `^f:2:5: .*\nf:4:24: .*$`, err.Error())

	_, err = Parse("f", []byte(text+repeat(200, "  - {name: q%d, wrap_up: 5}\n")))
	var wrong *Error
	require.ErrorAs(t, err, &wrong)
	require.Len(t, wrong.Faults, maxFaults)
	require.ErrorContains(t, err, "there are more faults")
}

func TestANoBreakSpaceIsNamedOnlyInAWrongFile(t *testing.T) {
	mustParse(t, "# note:\u00A0fine\n"+oneQueue)
	_, err := Parse("f", []byte("queues:\n  - name:\u00A0sales"))
	require.ErrorContains(t, err, "f:2:10: this is a no-break space")
}

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	aliases := "x-0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("x-%d: &a%d [*a%d, *a%[3]d]\n", i+1, i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("x", MaxSize+1), "larger than 32 MB"},
		{strings.Repeat("[", maxMarks+1), "YAML marks"},
		{strings.Repeat("[", 10_000), "nested more than"},
		{strings.Repeat("- ", 10_000), "nested more than"},
		{strings.Repeat("k", 1000) + ": 1", "longer than 600 bytes"},
		{repeat(2000, "k%d: 1\n"), "more than 1024 keys"},
		{strings.Repeat("-\n", maxBlanks+9), "blank"},
		{strings.Repeat("- a:\n", maxBlanks+9), "blank"},
		{"{" + repeat(maxBlanks+9, "k%d, ") + "}", "blank"},
		{strings.Repeat("@", 1<<20), "not valid YAML"},
		{strings.Repeat("<", 1<<20), "in a row"},
		{strings.Repeat(`"" `, 50_000), "not valid YAML"},
		{aliases, "aliases make the file larger"},
		{"queues:\n" + repeat(MaxQueues+1, "- name: q%d\n"), "10001 queues"},
	} {
		_, err := Parse("f", []byte(c.text))
		require.ErrorContains(t, err, c.want)
	}
}

func TestAnUnindentedListIsNotTakenForNestingOrBlanks(t *testing.T) {
	file := mustParse(t, "queues:\n- name: a\nagents:\n"+repeat(maxBlanks+9, "- id: a%d\n  skills:\n    x: 1\n  endpoint: user/1\n"))
	require.Len(t, file.Agents, maxBlanks+9)
}

func TestAQueueIsUnservedUnlessOneAgentHasAllItsSkills(t *testing.T) {
	file := mustParse(t, `
queues: [{name: any}, {name: both, skills: {a: 1, b: 1}}, {name: high, skills: {a: 2}}, {name: low, skills: {b: 1}}]
agents: [{id: 1, endpoint: user/1, skills: {a: 1}}, {id: 2, endpoint: user/2, skills: {b: 3}}]`)
	require.Equal(t, []string{"both", "high"}, file.Unserved())
	require.Equal(t, []string{"sales"}, mustParse(t, oneQueue).Unserved())
}

func FuzzAnAcceptedFileSurvivesExport(f *testing.F) {
	f.Add(sample(f))
	f.Add(string(Marshal(everything(f))))
	f.Add("x-a: &a {name: a}\nqueues:\n- <<: *a\n  music: >-\n    a\n")
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Parse("f", []byte(text)); err == nil {
			require.Equal(t, file, mustParse(t, string(Marshal(file))))
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, agents := range []int{1000, 10_000, MaxAgents} {
		text := oneQueue + "agents:\n" + repeat(agents, "  - {id: agent-%d, endpoint: user/%[1]d, skills: {refunds: 3, orders: 1}}\n")
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustParse(b, text)
			}
		})
	}
}
