package config

import (
	"time"

	"holdfast/routing"
)

const maxListed = 100_000

var site = record("the site", routing.Site{}, func(s *routing.Site) []field {
	return []field{
		optional("remember", &s.Remember, duration(time.Second, 366*day)),
		optional("lookup", &s.Lookup, pointer(lookup)),
		optional("callback", &s.Callback, pointer(callback)),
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
