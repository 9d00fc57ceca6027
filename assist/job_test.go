package assist

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheLegalMovesAreMade(t *testing.T) {
	states := []State{Submitted, Running, Succeeded, Failed}
	legal := [][2]State{{Submitted, Running}, {Submitted, Failed}, {Running, Succeeded}, {Running, Failed}}
	for _, from := range states {
		for _, to := range states {
			r := record{Job: Job{State: from}}
			if err := r.move(to, time.Now()); slices.Contains(legal, [2]State{from, to}) {
				require.NoError(t, err)
				require.Equal(t, to, r.State)
			} else {
				require.ErrorIs(t, err, errIllegalMove)
				require.Equal(t, record{Job: Job{State: from}}, r)
			}
		}
	}
}

func TestEveryPromptFitsTheContext(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aZ 7.\né字😀")
	text := func() string {
		letters := make([]rune, []int{1, 100, 20_000}[random.IntN(3)])
		for i, of := 0, 1+random.IntN(len(alphabet)); i < len(letters); i++ {
			letters[i] = alphabet[random.IntN(of)]
		}
		return string(letters)
	}
	for range 100 {
		o := Options{MaxOutput: 100, Context: 100 + LeastRoom + random.IntN(5000)}
		in := input{Conversation: text(), Articles: text(), Departments: []string{text(), "b"}}
		for _, r := range []record{
			{Job: Job{Kind: Reply}}, {Job: Job{Kind: Summary}, Halvings: 2}, {Job: Job{Kind: Ticket}},
			{Job: Job{Kind: Ticket}, Results: []string{text()}}, {Job: Job{Kind: Ticket}, Results: []string{text(), "subject"}},
		} {
			_, p := o.prompt(&r, in)
			require.LessOrEqual(t, p.tokens()+p.MaxOutput, o.Context)
			require.True(t, utf8.ValidString(p.User))
		}
	}
}

func TestKnownNamesAreMaskedOnlyAsWholeWords(t *testing.T) {
	hide := concealer(Request{Name: "Al O'Test 某某某", IDs: []string{"", "anonymous", "42", "c.1+"}})
	for text, want := range map[string]string{
		"al, also AL's pal": "[name], also [name]'s pal", "我是某某某。": "我是[name]。", "我叫Al啊": "我叫[name]啊",
		"42 of 1420": "[id] of 1420", "c.1+ cx1": "[id] cx1", "an anonymous test": "an anonymous [name]",
	} {
		require.Equal(t, want, hide(text))
	}
}

func TestOnlyTheEndsOfAHugeTextAreMaskedAndNoCutBaresANumber(t *testing.T) {
	for shift := range 23 { // So a cut falls at each place in the line.
		pad, read := strings.Repeat("x", shift), 0
		text, cut := conversation(Request{Text: pad + strings.Repeat("字4111 1111 1111 1111\n", 40_000) + "字" + pad}, func(text string) string {
			read += len(text)
			return strings.ReplaceAll(text, "4111 1111 1111 1111", "[card]")
		})
		require.Equal(t, 2*transcriptEnd, read)
		require.True(t, cut && utf8.ValidString(text) && strings.HasPrefix(text, pad+"字[card]") && strings.HasSuffix(text, "[card]\n字"+pad))
		require.False(t, strings.ContainsAny(text, "14"), shift)
	}
}

func TestTheModelOnlyChoosesAmongTheSitesDepartments(t *testing.T) {
	in := input{Departments: []string{"it", "billing", "billing-eu", "售后"}}
	for said, want := range map[string]string{
		"Billing.": "billing", "billing-eu": "billing-eu", "交给售后部门": "售后", "legal": "", "billing or 售后": "", "With pleasure": "",
	} {
		r := record{Job: Job{Kind: Ticket}, Results: []string{"Description", strings.Repeat("字", 300), said}}
		r.conclude(in)
		require.Equal(t, &ProposedTicket{strings.Repeat("字", maxSubject), "Description", want}, r.Ticket, said)
	}
}

func TestTheFirstFormatsOpenWhole(t *testing.T) {
	const spend = `{"prompt_tokens":90,"completion_tokens":12,"estimated_tokens":600,"cost":0.0056}`
	for sample, into := range map[string]any{
		`{"id":"j","kind":"ticket","state":"running","contact":"c-1:u","queue":"sales","submitted_by":"agent-1001","trace_id":"4bf9","text":"t",
		"ticket":{"subject":"s","description":"d","department":"billing"},"articles":["a"],"input_cut":true,"output_cut":true,"error":"e",
		"calls":[{"id":"c","step":"description","outcome":"unknown","at":"2026-01-01T09:00:01Z","usage":` + spend + `,"error":"e"}],
		"usage":` + spend + `,"repeats":1,"saved":` + spend + `,"submitted_at":"2026-01-01T09:00:00Z","started_at":"2026-01-01T09:00:01Z",
		"ended_at":"2026-01-01T09:00:02Z","deadline":"2026-01-01T10:00:00Z","customer":"9f86","until":"2026-01-01T11:00:00Z","results":["r"],
		"turn":"2026-01-01T08:00:00Z","setbacks":1,"halvings":1,"retry_at":"2026-01-01T09:00:03Z"}`: &record{},
		`{"conversation":"customer: hello","articles":"# Refunds","departments":["billing"]}`:                                            &input{},
		`{"reply":{"executed":5,"suppressed":4,"succeeded":3,"failed":2,"unknown_calls":1,"usage":` + spend + `,"saved":` + spend + `}}`: &map[Kind]Tally{},
		`{"v":1,"texts":{"c":"Your parcel"}}`: &draftNote{},
	} {
		require.NoError(t, json.Unmarshal([]byte(sample), into))
		again, err := json.Marshal(into)
		require.NoError(t, err)
		require.JSONEq(t, sample, string(again))
	}
}
