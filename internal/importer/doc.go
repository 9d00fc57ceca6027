// Package importer turns what a site already has into Holdfast's configuration:
// mod_callcenter's files and lists (callcenter.go), and a roster (roster.go).
//
// The two treat bad input differently. mod_callcenter's files describe a site that
// runs, so whatever cannot be carried over becomes a note, and the rest is imported.
// A roster is typed by hand, so one bad row refuses it whole.
package importer
