package demo

import (
	"context"

	"holdfast/api"
	"holdfast/ticket"
)

var articles = []api.ArticleDraft{
	{Public: true, Title: "Tracking a parcel", Questions: []string{"Where is my parcel?", "Where is my order?", "The tracking has not moved"},
		Body: "Open Your orders and choose Track. Tracking can stand still for two days while a parcel is between depots. After five days we send a new one at no charge."},
	{Public: true, Title: "Returning an item", Questions: []string{"Can I return it?", "How do I send something back?", "It arrived cracked or broken"},
		Body: "You can return anything within 30 days of delivery. Open Your orders, choose Return, and print the prepaid label."},
	{Public: true, Title: "How long a refund takes", Questions: []string{"When will I get my money back?", "Where is my refund?"},
		Body: "We refund your card within five working days of the parcel reaching us, and email you when we do."},
	{Public: true, Title: "Changing a delivery address", Questions: []string{"Can I change the delivery address of an order?"},
		Body: "Until an order is packed, you can change its address under Your orders. After that, the carrier's tracking page can redirect it."},
	{Public: true, Title: "Two charges for one order", Questions: []string{"My card was charged twice"},
		Body: "A charge that is marked as pending is only a hold, which your bank releases within three days. We take one payment, when the order is sent."},
	{Public: true, Title: "查询物流", Questions: []string{"我的快递到哪里了？", "物流没有更新"},
		Body: "在“我的订单”中选择“查看物流”。包裹在网点之间运输时，物流信息可能两天不更新；超过五天，我们将免费补发。"},
	{Public: true, Title: "退货与退款", Questions: []string{"怎么退货？", "退款多久到账？", "尺码不合适"},
		Body: "签收后 30 天内可免费退货：在“我的订单”中选择“申请退货”即可预约上门取件。仓库收到后 5 个工作日内原路退款。"},
	{Title: "When to refund without a return", Questions: []string{"It arrived cracked or broken"},
		Body: "Under $20, refund a damaged item without asking for it back. Above $200, raise a ticket for finance first."},
}

var cannedReplies = []api.CannedReplyDraft{
	{Title: "Hello", Text: "Hello, and thank you for writing. Let me look into that for you."},
	{Title: "Order number", Text: "Could you give me the order number? It is in your confirmation email."},
	{Title: "Label sent", Text: "I have emailed you a prepaid return label.", Queues: []string{"refunds"}},
	{Title: "Goodbye", Text: "Is there anything else that I can help with today?"},
	{Title: "问候", Text: "您好，很高兴为您服务。请稍等，我来为您查询。"},
}

// tickets are each raised, and then perhaps commented on and changed.
var tickets = []struct {
	api.TicketRequest
	comment string
	status  ticket.Status
}{
	{api.TicketRequest{Department: "finance", Customer: "+12025550101", Subject: "Refund of order 47120 went to a closed card", Description: "The bank returned it. The customer would like a transfer instead."},
		"Paid by transfer today.", ticket.Solved},
	{api.TicketRequest{Department: "warehouse", Customer: "+13125550100", Subject: "Order 50934 was one lamp short", Description: "Two were ordered and paid for. The box was sealed."},
		"Asked the customer for a photograph of the packing slip.", ticket.Pending},
	{api.TicketRequest{Department: "warehouse", Customer: "+12025550100", Assignee: deskAgent, Subject: "Parcel 48213 is held at the depot", Description: "No scan since Monday. The customer needs it by Friday."},
		"The carrier is searching the depot, and will answer by noon tomorrow.", ""},
	{api.TicketRequest{Department: "finance", Customer: "+14155550100", Subject: "发票抬头需要更改", Description: "订单 60342 的发票需改为公司抬头。"}, "", ""},
}

// stock gives the site its articles, canned replies and tickets.
func (f *Floor) stock(ctx context.Context) error {
	for _, article := range articles {
		if _, err := f.api.AddArticle(ctx, article); err != nil {
			return err
		}
	}
	for _, reply := range cannedReplies {
		if _, err := f.api.AddReply(ctx, reply); err != nil {
			return err
		}
	}
	for _, t := range tickets {
		raised, err := f.api.RaiseTicket(ctx, t.TicketRequest)
		if err == nil && t.comment != "" {
			_, err = f.api.Comment(ctx, raised.ID, t.comment)
		}
		if err == nil && t.status != "" {
			_, err = f.api.ChangeTicket(ctx, raised.ID, api.TicketChange{Status: t.status})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
