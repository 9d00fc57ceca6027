// Package parity plays the same calls to mod_callcenter and to Holdfast, on one real
// FreeSWITCH, with Holdfast's configuration imported from mod_callcenter's, and compares
// which phones ring. Its tests need the build tag "real".
//
// mod_callcenter keeps its times in whole seconds, and breaks ties within one by chance.
// So every step of a script begins in a second of its own.
package parity
