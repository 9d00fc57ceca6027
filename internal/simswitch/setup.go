package simswitch

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

var modules = []string{"mod_commands", "mod_dptools", "mod_dialplan_xml", "mod_tone_stream", "mod_sndfile", "mod_event_socket", "mod_local_stream"}

// callOnSetup runs the commands that describe the switch itself. An unloaded
// module is only reported as missing: what it provides goes on working.
func (c *core) callOnSetup(name, arguments string) (result string, known bool) {
	switch {
	case name == "module_exists":
		return strconv.FormatBool(slices.Contains(modules, arguments) && !slices.Contains(c.unloaded, arguments)), true
	case name == "unload":
		c.unloaded = append(c.unloaded, arguments)
		return "+OK\n", true
	case name == "local_stream" && arguments == "show":
		for _, sound := range slices.Sorted(maps.Keys(c.Sounds)) {
			if stream, found := strings.CutPrefix(sound, "local_stream://"); found {
				result += stream + ",/sounds/" + stream + "\n"
			}
		}
		return result, true
	}
	return c.callOnChannel(name, arguments)
}
