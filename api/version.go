package api

import (
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// Condition is the part of a request that says which version of an item it was based on.
type Condition struct {
	IfMatch     string `header:"If-Match" doc:"The item's ETag, or version, as it was read. If the item has changed since, the answer is 412."`
	IfNoneMatch string `header:"If-None-Match" enum:"*" doc:"Only add the item: if there is one, the answer is 412."`
}

// A versioned reply is one item, with its version as the ETag.
type versioned[T any] struct {
	ETag string `header:"ETag"`
	Body T
}

func etag(version string) string { return `"` + version + `"` }

// versionAt makes a version of the time of an edit.
func versionAt(edited time.Time) string { return strconv.FormatUint(uint64(edited.UnixNano()), 36) }

// or takes the version in a body that was read and sent back, where the request has no If-Match.
func (c Condition) or(version string) Condition {
	if c.IfMatch == "" {
		c.IfMatch = version
	}
	return c
}

// check compares the condition with an item's version, which is empty if there is no such item.
func (c Condition) check(version string) error {
	if c.IfNoneMatch != "" && version != "" {
		return huma.Error412PreconditionFailed("there is one of that name already")
	}
	if c.IfMatch == "" {
		return nil
	}
	if version == "" {
		return huma.Error412PreconditionFailed("it has been removed since you read it")
	}
	for tag := range strings.SplitSeq(c.IfMatch, ",") {
		// A proxy that compresses marks the tag as weak.
		if tag = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`); tag == version || tag == "*" {
			return nil
		}
	}
	return huma.Error412PreconditionFailed("someone has changed it since you read it; read it again")
}
