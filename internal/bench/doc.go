// Package bench holds the measurements of "holdfast bench".
//
// Those of the service run real holdfast processes, one for each role, on a
// scratch Redis and Kafka, and call them through the simulated switch. Calls are
// placed by the clock whatever became of the last, so a stall shows in the times.
// A figure that misses its goal is only printed. A call that is not whole, or an
// event that Kafka lacks, is an error.
package bench
