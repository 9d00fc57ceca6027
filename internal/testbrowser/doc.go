// Package testbrowser drives a headless Chromium as a user would: it finds
// elements by their role and name in the accessibility tree, and works them
// with the mouse and the keyboard. Every step waits for its condition.
//
// A console error, a breach of the content security policy or a request to
// another origin fails the test. The package needs the build tag "real".
package testbrowser
