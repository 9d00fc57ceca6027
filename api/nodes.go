package api

import (
	"context"
	"maps"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// A Node is one process of the cluster, in any role.
type Node struct {
	ID           string       `json:"id"`
	Roles        []string     `json:"roles" nullable:"false"`
	Version      string       `json:"version"`
	StartedAt    time.Time    `json:"started_at"`
	SeenAt       time.Time    `json:"seen_at" doc:"Its last heartbeat. The rest is as of then."`
	Health       string       `json:"health" enum:"live,draining,silent"`
	Calls        int          `json:"calls" doc:"This tenant's contacts that it attends to."`
	ActiveWorker bool         `json:"active_worker" doc:"It dispatches for this tenant."`
	Switches     []SwitchLink `json:"switches" nullable:"false" doc:"A worker's inbound sockets."`
	Kafka        string       `json:"kafka" enum:"up,down,unused"`
}

// A SwitchLink is a worker's inbound socket to one switch.
type SwitchLink struct {
	Address string `json:"address"`
	Up      bool   `json:"up"`
}

func (s *server) listNodes(ctx context.Context, in *listRequest) (*reply[List[Node]], error) {
	calls := map[string]int{}
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		for node := range f.Nodes() {
			for range f.ContactsOf(node) {
				calls[node]++
			}
		}
	})
	if err != nil {
		return nil, err
	}
	processes, err := s.Service.Processes(ctx)
	if err != nil {
		return nil, err
	}
	return page(in.Paging, processes, func(p acd.Process) string { return p.ID }, func(p acd.Process) Node {
		n := Node{
			ID: p.ID, Roles: p.Roles, Version: p.Version, StartedAt: p.StartedAt, SeenAt: p.SeenAt, Health: "live",
			Calls: calls[p.ID], ActiveWorker: !p.Silent && slices.Contains(p.Leads, t.Name()), Switches: []SwitchLink{}, Kafka: "unused",
		}
		if p.Silent {
			n.Health = "silent"
		} else if p.Draining {
			n.Health = "draining"
		}
		for _, address := range slices.Sorted(maps.Keys(p.Switches)) {
			n.Switches = append(n.Switches, SwitchLink{address, p.Switches[address]})
		}
		if p.Kafka != nil {
			n.Kafka = map[bool]string{true: "up", false: "down"}[*p.Kafka]
		}
		return n
	})
}
