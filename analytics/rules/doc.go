// Package rules turns what is known of an event into its metrics, its quality score and its alerts.
//
// A rule sees one finding and nothing else: no clock, and no other rule. So a finding that was stored
// can be judged again, and a replay gives the same values. Its cost is bounded when it is compiled (guard.go).
package rules
