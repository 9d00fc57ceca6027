// Package series turns findings into counts, sums and spreads over windows of event time.
//
// A window is a minute, an hour or a day of UTC. Storing a finding only marks its three windows
// stale, by giving each a new version. Once a stale window has closed it is rolled up: its points
// are worked out afresh, and never adjusted, so order, repeats and replays change nothing.
//
// A query covers its period with the longest windows that are rolled up, and reads the rest
// from the findings. So it is exact however far behind the roll-up is. What it caches is keyed by
// the versions of its windows, so nothing needs invalidating, in this process or another.
package series
