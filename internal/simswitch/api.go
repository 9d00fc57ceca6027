package simswitch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// run reports a command's result: at once, unless it is an originate.
func (c *core) run(line string, report func(result string)) {
	name, arguments, _ := strings.Cut(line, " ")
	if name == "originate" {
		c.originate(arguments, report)
	} else if result, known := c.call(name, arguments); known {
		report(result)
	} else {
		report("-ERR " + name + " Command not found!\n")
	}
}

// call runs a command. Only an originate takes time, so an expression that holds one must be a job.
func (c *core) call(name, arguments string) (result string, known bool) {
	arguments = strings.TrimSpace(arguments)
	switch name {
	case "echo":
		return arguments, true
	case "eval":
		return c.expand(arguments, c.global), true
	case "cond":
		return cond(arguments), true
	case "url_decode":
		return percentDecode(arguments), true
	case "url_encode":
		var encoded strings.Builder
		percentEncode(&encoded, arguments)
		return encoded.String(), true
	case "global_getvar":
		return c.global(arguments), true
	case "global_setvar":
		c.setGlobal(arguments)
		return "+OK", true
	case "strepoch":
		return strconv.FormatInt(time.Now().Unix(), 10), true
	case "originate":
		return c.await(func(report func(string)) { c.originate(arguments, report) }), true
	case "file_exists":
		_, exists := c.Sounds[arguments]
		return strconv.FormatBool(exists && !strings.Contains(arguments, "://")), true
	case "xml_locate":
		if arguments != "dialplan" {
			return "can't find anything\n", true
		}
		return c.dialplan.section, true
	case "bgapi":
		return c.bgapi(arguments), true
	case "sched_api":
		return c.addTask(arguments), true
	case "sched_del":
		return c.deleteTasks(arguments), true
	case "hupall":
		return c.hangUpAll(split(arguments, ' ', 11)), true
	case "uuid_exists":
		return strconv.FormatBool(c.channels[arguments] != nil), true
	case "uuid_bridge":
		ids := split(arguments, ' ', 4)
		if !c.bridge(c.channels[at(ids, 0)], c.channels[at(ids, 1)]) {
			return "-ERR Invalid uuid\n", true
		}
		return "+OK " + ids[1] + "\n", true
	}
	return c.callOnSetup(name, arguments)
}

// cutOperand returns the first word or quoted text, and what follows the spaces after it.
func cutOperand(text string) (operand, rest string) {
	quoted := 0
	if strings.HasPrefix(text, "'") {
		quoted = strings.IndexByte(text[1:], '\'') + 1
	}
	operand, rest, _ = strings.Cut(text[quoted:], " ")
	return text[:quoted+len(operand)], strings.TrimLeft(rest, " ")
}

// cond takes "A == B ? YES : NO". Unless both sides are text and the question
// is equality it compares numbers, and text counts as its length.
func cond(arguments string) string {
	a, rest := cutOperand(arguments)
	operator, rest := cutOperand(rest)
	b, rest := cutOperand(rest)
	answers, asked := strings.CutPrefix(rest, "?")
	kind := slices.Index([]string{"==", "!=", "<", "<=", ">", ">="}, operator)
	if !asked || answers == "" || kind < 0 {
		return "-ERR"
	}
	x, aIsNumber := magnitude(a)
	y, bIsNumber := magnitude(b)
	equal := x == y && (aIsNumber || bIsNumber || strings.Trim(a, "'") == strings.Trim(b, "'"))
	if holds := [...]bool{equal, !equal, x < y, x <= y, x > y, x >= y}[kind]; holds {
		return at(split(answers, ':', 2), 0)
	}
	return at(split(answers, ':', 2), 1)
}

func magnitude(operand string) (value float64, isNumber bool) {
	if strings.Trim(strings.TrimLeft(operand, "+-"), "0123456789.") == "" {
		value, _ = strconv.ParseFloat(operand, 64)
		return value, true
	}
	return float64(len(strings.Trim(operand, "'"))), false
}

// bgapi takes "[uuid:JOB] COMMAND".
func (c *core) bgapi(line string) string {
	var job string
	if rest, named := strings.CutPrefix(line, "uuid:"); named {
		job, line, _ = strings.Cut(rest, " ")
	}
	return "+OK Job-UUID: " + c.startJob(job, line, func() {}) + "\n"
}

// startJob returns the job's UUID.
func (c *core) startJob(job, line string, then func()) string {
	job = cmp.Or(job, uuid.NewString())
	name, arguments, _ := strings.Cut(line, " ")
	begin := c.later
	if name == "eval" { // It may wait for an originate.
		begin = func(change func()) { c.workers.Go(func() { c.do(change) }) }
	}
	begin(func() {
		c.run(line, func(result string) {
			c.publish(event{name: "BACKGROUND_JOB", body: result, headers: []string{"Job-UUID", job, "Job-Command", name, "Job-Command-Arg", arguments}})
			then()
		})
	})
	return job
}

// addTask takes "+SECONDS GROUP COMMAND". A task outlives the call that it is about.
func (c *core) addTask(arguments string) string {
	parts := strings.SplitN(arguments, " ", 3)
	if len(parts) < 3 || !strings.HasPrefix(parts[0], "+") {
		return "-ERR Invalid syntax. USAGE: [+@]<time> <group_name> <command_string>[&]\n"
	}
	group := parts[1]
	var task *time.Timer
	task = c.afterSeconds(leadingInt(parts[0]), func() {
		if _, wanted := c.tasks[group][task]; wanted {
			c.tasks.remove(group, task)
			c.run(parts[2], func(string) {})
		}
	})
	c.tasks.add(group, task)
	c.lastTask++
	return fmt.Sprintf("+OK Added: %d\n", c.lastTask)
}

func (c *core) deleteTasks(group string) string {
	tasks := c.tasks[group]
	delete(c.tasks, group)
	for task := range tasks {
		task.Stop()
	}
	return fmt.Sprintf("+OK Deleted: %d\n", len(tasks))
}
