package cluster

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
)

const minuteMillis = 60_000

// WritePoints takes Flink's output, which is in the order of due minutes, each ended by its tick.
//
// A restarted job sends minutes again, and one that has lost its state may send them incomplete, so those that
// have been written are passed over. Within a minute a point may be written twice, with the same time and values.
func (n *Node) WritePoints(ctx context.Context, batch []acd.Delivery) error {
	var before time.Time
	err := n.DB.Read(ctx, func(tx *database.Tx) (err error) {
		before, err = readClock(tx, "written")
		return err
	})
	if err != nil {
		return err
	}
	written := before
	var puts []put
	for _, d := range batch {
		var p point
		unreadable := json.Unmarshal(d.Value, &p)
		switch end := time.Unix(60*(p.DueMinute+1), 0); {
		case p.V > version:
			return fmt.Errorf("a point has version %d, from a newer release's job", p.V)
		case unreadable != nil || p.V != version:
			n.Log.Warn("passing over a message among the points that is not one", zap.Int("bytes", len(d.Value)))
		case !end.After(written):
		case p.Tenant == "":
			written = end
		default:
			puts = append(puts, p.puts()...)
		}
	}
	if err := n.Series.write(ctx, puts); err != nil || written.Equal(before) {
		return err
	}
	// OpenTSDB itself wants a tag.
	mark := put{"holdfast_closed", time.Now().UnixMilli(), float64(written.Unix()), map[string]string{"partition": "0"}}
	if err := n.Series.write(ctx, []put{mark}); err != nil {
		return err
	}
	n.written.Set(mark.Value)
	return n.DB.Write(ctx, func(tx *database.Tx) error { return advanceClock(tx, "written", written) })
}

// puts returns a point's five numbers. The database cannot overwrite one, so each minute by which a point is
// overdue moves it a millisecond on within its own, and past the end of that it goes to a further series.
func (p point) puts() []put {
	overdue := p.DueMinute - p.AtMinute
	tags := map[string]string{}
	for name, value := range map[string]string{"metric": p.Metric, "tenant": p.Tenant, "queue": p.Queue, "agent": p.Agent, "topic": p.Topic} {
		if value != "" {
			tags[name] = value
		}
	}
	if lap := overdue / minuteMillis; lap > 0 {
		tags["lap"] = strconv.FormatInt(lap, 10)
	}
	at := p.AtMinute*minuteMillis + overdue%minuteMillis
	return []put{
		{"holdfast_count", at, float64(p.N), tags}, {"holdfast_sum", at, p.Total, tags}, {"holdfast_squares", at, p.Squares, tags},
		{"holdfast_min", at, p.Low, tags}, {"holdfast_max", at, p.High, tags},
	}
}
