package acd

import (
	"maps"
	"slices"
	"time"
)

// steerRefresh is how often a switch is told again where to go first, in case it has restarted or another worker told it otherwise.
const steerRefresh = 5 * time.Second

// A Door is how one switch reaches this node.
type Door struct {
	Address string `json:"address"`
	// Of is how many nodes that switch's dialplan lists.
	Of int `json:"of"`
}

// maxDoors bounds a heartbeat. Past it, the switches' earlier runs are forgotten.
const maxDoors = 64

// NoteDoor records how a run of a switch has just reached this node.
func (t *Tenant) NoteDoor(core string, door Door) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.doors[core] != door {
		doors := map[string]Door{}
		if len(t.doors) < maxDoors {
			maps.Copy(doors, t.doors)
		}
		doors[core] = door
		t.doors = doors
	}
}

// A steering points switches at live nodes while any is missing. A switch waits
// as long as TCP does, minutes, for a node whose machine drops packets, and nothing interrupts that.
type steering struct {
	turn int
	told map[string]string
	at   time.Time
}

func (s *steering) update(t *Tenant) {
	live, listed, accepting := map[string][]string{}, map[string]int{}, 0
	t.locked(func() {
		for node, p := range t.roster.nodes {
			up := !p.Draining && !t.roster.silent(node)
			if up {
				accepting++
			}
			for core, door := range p.Doors {
				if listed[core] = max(listed[core], door.Of); up {
					live[core] = append(live[core], door.Address)
				}
			}
		}
	})
	if s.turn++; time.Since(s.at) > steerRefresh {
		s.told, s.at = map[string]string{}, time.Now()
	}
	for core, count := range listed {
		first := ""
		if addresses := live[core]; accepting < count && len(addresses) > 0 {
			slices.Sort(addresses)
			first = addresses[s.turn%len(addresses)]
		}
		if told, known := s.told[core]; (!known || told != first) && t.service.Switches.Steer(core, t.name, first) == nil {
			s.told[core] = first
		}
	}
}
