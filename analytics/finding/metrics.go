package finding

// The built-in metrics. Every rule is a metric too, under its own name.
const (
	// Messages counts what anyone says, and Mentions each time that a customer brings up a topic: in a message, by a menu, or as a wrap-up code.
	Messages = "messages"
	Mentions = "mentions"
	// Sentiment is of customers' messages, from -1 to 1.
	Sentiment = "sentiment"
	// Quality is from 0 to 100, for each message of an agent's and any other event that meets a weighted rule.
	Quality = "quality"

	Queued        = "queued"
	Answered      = "answered"
	Missed        = "missed"
	Ended         = "ended"
	Abandoned     = "abandoned"
	WaitSeconds   = "wait_seconds"
	HandleSeconds = "handle_seconds"
	Rating        = "rating"

	Orders      = "orders"
	OrderAmount = "order_amount"

	// Late is the only metric of a late finding.
	Late = "late"
	// ReplySeconds comes from the reply window, and is in no finding.
	ReplySeconds = "reply_seconds"
)

// Unanswered names the one alert that no rule raises.
const Unanswered = "unanswered"

// Metrics lists the built-in metrics.
func Metrics() []string {
	return []string{
		Messages, Mentions, Sentiment, Quality, Queued, Answered, Missed, Ended, Abandoned, WaitSeconds, HandleSeconds, Rating,
		Orders, OrderAmount, Late, ReplySeconds,
	}
}

// The built-in rules.
const (
	Angry           = "angry"
	Forbidden       = "forbidden"
	Courteous       = "courteous"
	SalesAfterChat  = "sales_after_chat"
	RepeatPurchases = "repeat_purchases"
)
