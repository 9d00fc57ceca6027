// Package chaos inflicts seeded faults on real processes under load, and has
// package check judge the result. It holds only tests:
//
//	TestShortChaos      tag real: one fault of most kinds, in about a minute
//	TestChaos           tags real and load: make chaos
//	TestSafeguards      tags real and load: the run fails without each safeguard
//
// A seed fixes the faults and what each caller and agent intends. It cannot fix
// how the processes interleave, so a failure prints the whole story of its call.
package chaos
