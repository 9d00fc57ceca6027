package mask_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/mask"
)

func TestCardsAndPhonesAreMaskedAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"card 4111111111111111.":         "card [card].",
		"4111 1111 1111 1111":            "[card]",
		"4111-1111-1111-1112":            "[card]",
		"4111, 1111, 1111, 1111":         "[card]",
		"4111，1111，1111，1111":            "[card]",
		"about my order 07911123456":     "about my order [phone]",
		"4111.1111.1111.1111":            "[card]",
		"4111,1111,1111,1111":            "[card]",
		"4111 – 1111 – 1111 – 1111":      "[card]",
		"4111\u00a01111\u200b1111\n1111": "[card]",
		"amex 3782 822463 10005 thanks":  "amex [card] thanks",
		"4111 1111 1111 1111 12/28 123":  "[card] 12/28 123",
		"4111 1111 1111 1111 1228 123":   "[number]",
		"4111 1111 1111 1111 $20":        "[card] $20",
		"order 4111111111111111":         "order [card]",
		"卡号６２２２　０２００　１２３４　５６７８　９０１谢谢":          "卡号[card]谢谢",
		"手机13800138000一直打不通":                   "手机[phone]一直打不通",
		"１３８－００１３－８０００":                        "[phone]",
		"+86 138 0013 8000，8613800138000":      "[phone]，[phone]",
		"vx13800138000":                        "vx[phone]",
		"1 3 8 0 0 1 3 8 0 0 0":                "[phone]",
		"幺三八零零幺三八零零零":                          "[number]",
		"座机是62345678，或010-62345678":            "座机是[phone]，或[phone]",
		"(415) 555-0123 or 415.555.0123":       "[phone] or [phone]",
		"(+1 (415) 555-0123)":                  "[phone])",
		"+44 (0)20 7946 0958":                  "[phone]",
		"0044 20 7946 0958":                    "[phone]",
		"06.12.11.20.25 or 030/1234567":        "[phone] or [phone]",
		"it's 555-0123":                        "it's [phone]",
		"Call me on 5550123":                   "Call me on [phone]",
		"٠٥٠١٢٣٤٥٦٧":                           "[phone]",
		"2026-01-05 13800138000 10:30":         "2026-01-05 [phone] 10:30",
		"$20 415 555 0123":                     "$20 [phone]",
		"138 0013 8000 50元":                    "[phone] 50元",
		"4155550123 3 times, then 4155550124!": "[phone] 3 times, then [phone]!",
	} {
		assert.Equal(t, want, mask.Text(typed), typed)
		assert.Equal(t, want, mask.Text(want), "masked again")
	}
}

func TestPricesDatesAndOrdersStay(t *testing.T) {
	for _, typed := range []string{
		"", "I paid $1,299.00 on 2026-01-05 10:30:15", "1 299 000 € or 1.299.000,50", "￥12345678，1000-2000元", "19.99 24.99 129.99",
		"call me on 05/01/2026 9:00-17:30", "5.1.2026 - 12.1.2026", "2026.1.5-2026.1.10", "２０２６年１月５日１０：３０", "the 2025-2026 season",
		"2026-01-05T10:30:00.123456Z", "20260105", "order number 123456789012", "订单号：98765432101", "ref 1234567", "ending in 1111, code 123456",
		"550e8400-e29b-41d4-a716-446655440000", "一二三，三三两两，七七八八，五六个", "bad \xff bytes 12 and 345 and 678",
	} {
		assert.Equal(t, typed, mask.Text(typed))
		assert.Equal(t, typed, mask.Personal(typed))
	}
}

func TestPersonalAlsoMasksAddressesAndIdentities(t *testing.T) {
	for typed, want := range map[string]string{
		"Write to A.B+c@Example.co.uk.":         "Write to [email].",
		"邮箱13800138000＠example.com谢谢":           "邮箱[email]谢谢",
		"身份证11010519491231002X，电话13800138000":   "身份证[id]，电话[phone]",
		"SSN 078-05-1120, NI QQ 12 34 56 C":     "SSN [id], NI [id]",
		"IBAN GB82 WEST 1234 5698 7654 32 here": "IBAN [id] here",
		"my passport is E12345678":              "my passport is [id]",
		"2 @ 4.50 each, ask @support":           "2 @ 4.50 each, ask @support",
	} {
		assert.Equal(t, want, mask.Personal(typed), typed)
	}
}

func TestNoGroupingOrNeighbourSavesACard(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 2000 {
		groups := make([]string, 4)
		for i := range groups {
			for range 4 {
				groups[i] += pick("5", "6", "7", "8")
			}
		}
		typed := pick("", "no.", "卡", "$10 ", "2021-01-01 ", "10:30 ", "(") + strings.Join(groups, pick("", " ", "  ", "-", " - ", ".", "/", "_", "　")) +
			pick("", ".", "号", " 12/30", " 123", ")", " 10.00")
		require.False(t, strings.ContainsAny(mask.Text(typed), "5678"), typed)
	}
}
