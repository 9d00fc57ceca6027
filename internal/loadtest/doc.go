// Package loadtest drives SIPp calls through the configurations in deploy/, and
// judges every call by what the phones logged.
//
// The judge is in the untagged files, and knows nothing of Holdfast. The tests
// of the configurations need the build tag "real". The long runs also need
// "load": see "make loadtest" and "make compare", and -help for their sizes.
package loadtest
