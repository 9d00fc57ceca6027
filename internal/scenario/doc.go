// Package scenario holds the call scenarios. Each drives the holdfast binary
// from phones and REST alone, on the simulated switch and, under the build tag
// "real", on FreeSWITCH with real Redis and Kafka.
package scenario
