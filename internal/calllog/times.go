package calllog

import "time"

// Times reads another table's column of times as a log's arrivals are read, by Dates and Start. An error comes with the index of its cell.
func Times(cells []string, options Options) (times []time.Time, faulty int, err error) {
	r := &reader{Options: options, units: map[string]time.Duration{arrival: time.Second}, numbers: numbers{'.'}}
	if err := r.checkOptions(); err != nil {
		return nil, 0, err
	}
	parsed := make([]written, len(cells))
	for i, cell := range cells {
		parsed[i] = r.parseArrival(plain(cell))
	}
	style, witness, err := r.styleOf(parsed)
	if err != nil {
		return nil, witness, err
	}
	times = make([]time.Time, len(cells))
	dated := make([]bool, len(cells))
	for i, cell := range parsed {
		if times[i], dated[i], err = r.resolve(cell, style); err != nil {
			return nil, i, err
		}
		if dated[i] != dated[0] {
			return nil, i, errSomeDated
		}
	}
	return times, 0, nil
}
