package knowledge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func indexOf(articles ...Article) *index {
	var documents []*document
	for _, a := range articles {
		documents = append(documents, analyse(a))
	}
	return newIndex(documents)
}

var shop = indexOf(
	Article{ID: "refund", Title: "Refunds", Body: "We refund a returned item to your card within five days.", Public: true},
	Article{ID: "delivery", Title: "Delivery times", Body: "Parcels arrive in two days.", Questions: []string{"My order has not arrived"}, Public: true},
	Article{ID: "cafe", Title: "The café", Body: "It opens at nine.", Public: true},
	Article{ID: "invoice", Title: "如何开具发票", Body: "在订单页面申请电子发票。", Public: true},
	Article{ID: "return", Title: "退货流程", Body: "七天内可以申请退货，运费由我们承担。", Public: true},
	Article{ID: "phone", Title: "iPhone 15 保修政策", Body: "保修期为一年。", Public: true},
	Article{ID: "override", Title: "Refund override", Body: "Staff may approve one."},
)

func TestSearchFindsAnArticleHoweverItIsAskedFor(t *testing.T) {
	for query, want := range map[string]string{
		"Hi, when will I be REFUNDED?": "refund", "ｒｅｆｕｎｄｉｎｇ": "refund", "my orders haven’t arrived": "delivery", "cafe": "cafe",
		"请问发票怎么开": "invoice", "我想退货": "return", "退货运费谁承担？": "return", "ＩＰＨＯＮＥ１５保修多久": "phone", "iphone15": "phone",
	} {
		found := shop.search(query, 1, true)
		require.Len(t, found, 1, query)
		require.Equal(t, want, found[0].id, query)
	}
	for _, query := range []string{"", "？！", "what is the", "giraffe", "长颈鹿", "override"} {
		require.Empty(t, shop.search(query, 5, true), query)
	}
	require.Equal(t, "override", shop.search("refund override", 5, false)[0].id)
	require.Empty(t, indexOf().search("refund", 5, false))
}

func TestUnknownWordsAndARivalLowerTheConfidence(t *testing.T) {
	sure := shop.search("refund", 1, true)[0].confidence
	require.Less(t, shop.search("refund giraffe insurance", 1, true)[0].confidence, sure/2)
	require.Less(t, shop.search("refund", 1, false)[0].confidence, sure)
}

func TestAnyTextGivesRankedResultsWithinTheLimit(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"refund", "days", "申请", "\xff", "'s", strings.Repeat("退", 3000)}))
	rapid.Check(t, func(t *rapid.T) {
		query := strings.Join(rapid.SliceOfN(word, 0, 5).Draw(t, "words"), " ")
		all, few := shop.search(query, 50, false), shop.search(query, 2, false)
		require.Equal(t, all[:min(2, len(all))], few)
		for i, h := range all {
			require.True(t, h.confidence >= 0 && h.confidence <= all[max(0, i-1)].confidence && h.confidence < 1, h)
		}
	})
}

func TestOnlyARequestForAPersonIsOne(t *testing.T) {
	for text, want := range map[string]bool{
		"Agent!": true, "ＡＧＥＮＴ": true, "can I talk to someone?": true, "I want a real person": true, "HUMAN please": true, "put me through to an operator": true,
		"转人工": true, "我要找客服": true, "客服？": true, "有真人吗": true,
		"my travel agent lost the booking": false, "someone stole my card": false, "客服电话是多少": false, "do you support Visa": false, "support 退货": false,
	} {
		require.Equal(t, want, wantsPerson.MatchString(fold(text)), text)
	}
}
