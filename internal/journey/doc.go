// Package journey tests the console as its users meet it: in Chromium, against
// the real binary and a simulated switch. The tests need the build tag "real".
//
// With SCREENSHOTS=FOLDER they also save every page that they look at, at
// desktop and phone width, light and dark.
package journey
