package config

import (
	"time"

	"holdfast/routing"
)

const (
	maxListed        = 100_000
	maxReasons       = 100
	maxRetentionDays = 36_500
)

var site = record("the site", routing.Site{}, func(s *routing.Site) []field {
	return []field{
		optional("remember", &s.Remember, duration(time.Second, 366*day)),
		optional("lookup", &s.Lookup, pointer(lookup)),
		optional("callback", &s.Callback, pointer(callback)),
		optional("chat", &s.Chat, pointer(chatRules)),
		optional("time_zone", &s.TimeZone, zone),
		optional("service_level", &s.ServiceLevel, pointer(serviceLevel)),
		optional("alerts", &s.Alerts, thresholds),
		optional("pause_reasons", &s.PauseReasons, listOf(name, 0, maxReasons)),
		optional("retention", &s.Retention, days(maxRetentionDays)),
	}
})

var chatRules = record("the site's chat", routing.DefaultChatRules(), func(c *routing.ChatRules) []field {
	return []field{
		defaulted("capacity", &c.Capacity, integer(0, routing.MaxChatCapacity)),
		defaulted("call_excludes_chats", &c.CallExcludes, boolean),
		defaulted("idle", &c.Idle, duration(time.Second, 7*day)),
		defaulted("away", &c.Away, duration(time.Second, time.Hour)),
	}
})

var serviceTarget = wholeSeconds(time.Second, time.Hour)

var serviceLevel = record("the service level", routing.DefaultServiceLevel(), func(s *routing.ServiceLevel) []field {
	return []field{
		defaulted("definition", &s.Definition, oneOf(routing.Definitions, nil)),
		defaulted("target", &s.Target, serviceTarget),
		defaulted("short_abandon", &s.ShortAbandon, wholeSeconds(0, time.Minute)),
	}
})

var thresholds = record("the alerts", routing.Thresholds{}, func(t *routing.Thresholds) []field {
	return []field{
		optional("waiting", &t.Waiting, integer(1, maxLength)),
		optional("longest_wait", &t.LongestWait, duration(time.Second, day)),
		optional("service_level", &t.ServiceLevel, percent),
		optional("abandonment", &t.Abandonment, percent),
	}
})

var lookup = record("the lookup", routing.Lookup{Timeout: 500 * time.Millisecond, Concurrency: 32}, func(l *routing.Lookup) []field {
	return []field{
		required("url", &l.URL, checked(checkLookup)),
		defaulted("timeout", &l.Timeout, duration(10*time.Millisecond, time.Minute)),
		defaulted("concurrency", &l.Concurrency, integer(1, 10_000)),
	}
})

var callback = record("the site's callback", routing.CallbackRules{Attempts: 3, RetryDelay: 5 * time.Minute, Expire: 4 * time.Hour}, func(c *routing.CallbackRules) []field {
	return []field{
		required("allow", &c.Allow, checked(filled(checkPattern))),
		required("dial", &c.Dial, checked(checkDial)),
		optional("caller_id", &c.CallerID, checked(checkCallerID)),
		defaulted("attempts", &c.Attempts, integer(1, 100)),
		defaulted("retry_delay", &c.RetryDelay, duration(100*time.Millisecond, day)),
		defaulted("expire", &c.Expire, duration(time.Second, 7*day)),
	}
})

var class = record("a class", routing.Class{}, func(c *routing.Class) []field {
	return []field{
		identity("class", "name", &c.Name, checked(func(text string) string {
			if text == routing.NewCustomer || text == routing.ReturningCustomer {
				return "that is the class of callers who are on no list"
			}
			return checkName(text)
		})),
		required("numbers", &c.Numbers, listOf(checked(checkNumber), 0, maxListed)),
	}
}, unique)
