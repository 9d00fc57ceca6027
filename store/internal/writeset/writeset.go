// Package writeset packs a commit's writes into the one value that a log entry
// holds. The encoding is part of both stores' formats.
package writeset

import (
	"encoding/binary"
	"errors"
	"slices"

	"holdfast/acd"
)

var errDamaged = errors.New("the list of writes is damaged")

// Encode returns each key and value behind its length as a varint. Versions
// are left out, since they all equal the entry's ID.
func Encode(writes []acd.Record) []byte {
	size := 0
	for _, w := range writes {
		size += len(w.Key) + len(w.Value) + 2*binary.MaxVarintLen16
	}
	data := slices.Grow([]byte(nil), size)
	for _, w := range writes {
		data = append(binary.AppendUvarint(data, uint64(len(w.Key))), w.Key...)
		data = append(binary.AppendUvarint(data, uint64(len(w.Value))), w.Value...)
	}
	return data
}

// Decode returns the writes with the given version. Their values share data's memory.
func Decode(data []byte, version string) ([]acd.Record, error) {
	var writes []acd.Record
	for len(data) > 0 {
		key, rest, err := cut(data)
		if err != nil {
			return nil, err
		}
		value, rest, err := cut(rest)
		if err != nil {
			return nil, err
		}
		writes = append(writes, acd.Record{Key: string(key), Version: version, Value: value})
		data = rest
	}
	return writes, nil
}

func cut(data []byte) (field, rest []byte, err error) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, errDamaged
	}
	data = data[n:]
	if size == 0 {
		return nil, data, nil
	}
	return data[:size:size], data[size:], nil
}
