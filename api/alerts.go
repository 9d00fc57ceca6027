package api

import (
	"context"
	"slices"
	"time"

	"holdfast/routing"
)

// An Alert is a limit that a queue has breached.
type Alert struct {
	ID        string            `json:"id"`
	Kind      routing.AlertKind `json:"kind" enum:"waiting,longest_wait,service_level,abandonment,overloaded,unstaffed"`
	Queue     string            `json:"queue"`
	Since     time.Time         `json:"since"`
	Value     float64           `json:"value" doc:"The figure that raised it, in callers, seconds or percent. For overloaded, a newcomer's estimated wait."`
	Threshold float64           `json:"threshold"`
}

func presentAlert(a routing.Alert) Alert {
	return Alert{ID: a.ID(), Kind: a.Kind, Queue: a.Queue, Since: a.Since, Value: a.Value, Threshold: a.Threshold}
}

func (s *server) listAlerts(ctx context.Context, in *listRequest) (*reply[List[Alert]], error) {
	t, err := s.view(ctx, in.Scope, func(*routing.Floor) {})
	if err != nil {
		return nil, err
	}
	p := principalOf(ctx)
	alerts := slices.DeleteFunc(slices.Clone(t.Alerts()), func(a routing.Alert) bool { return !p.seesQueue(a.Queue) })
	return page(in.Paging, alerts, func(a routing.Alert) string { return a.Since.UTC().Format(sortableTime) + a.ID() }, presentAlert)
}
