package acd

import (
	"context"
	"time"
)

// A Message is one keyed record on a topic.
type Message struct {
	Key   string
	Value []byte
}

// A Bus carries events to the site's consumers, and results to the nodes.
type Bus interface {
	// PublishEvents returns nil only when every message is durable. Messages
	// with one key keep their order, also when a failed call is repeated.
	PublishEvents(ctx context.Context, events []Message) error

	// PublishAssignments sends results with the least delay. It never waits
	// behind events, and it is not repeated when it fails.
	PublishAssignments(ctx context.Context, assignments []Message) error

	// FollowAssignments passes on every assignment published from now on, from
	// several goroutines, until ctx ends. It outlasts outages, new partitions
	// and a recreated topic. It calls listening whenever it becomes able or
	// unable to hear them all.
	FollowAssignments(ctx context.Context, deliver func(Message), listening func(bool)) error

	// FollowEvents passes on each partition's events in order, from the mark of
	// its stream or else from its start, until ctx ends. It calls deliver from
	// several goroutines, and outlasts what FollowAssignments does.
	FollowEvents(ctx context.Context, marks map[string]string, deliver func(Stretch), listening func(bool)) error
}

// A Stretch is some consecutive messages of one partition.
type Stretch struct {
	// Stream names the partition, and Mark the place after these messages.
	Stream, Mark string
	Messages     []Message
	// Skipped means that messages before these may have gone unread.
	Skipped bool
}

// A Delivery is one record for a member of a consumer group.
type Delivery struct {
	Value []byte
	// Sent is its timestamp, which its producer chose.
	Sent time.Time
	// Imported means that another system sent it.
	Imported bool
}
