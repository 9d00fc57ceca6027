// Package simulate runs calls through the routing package in virtual time.
//
// It holds no rule of its own. It plays the parts around the rules: the worker,
// which dispatches and expires (run.go); the node, which reports each caller
// (caller.go); and the agents, who log in and answer (agents.go).
//
// # Invariants
//
//   - Every call ends with exactly one outcome, since every queue has a max_wait.
//   - The same configuration and calls give the same result. Nothing reads a clock or depends on a map's order.
package simulate
