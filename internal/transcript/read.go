// Package transcript puts a file of conversations through the live pipeline, and reports what it finds.
//
// Each layout of file becomes lines (read.go, json.go), each line a record (records.go), each record
// a finding (analyze.go), and the findings a report (report.go).
package transcript

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"holdfast/internal/sheet"
)

const (
	maxSize  = 128 << 20
	maxCells = 20_000_000
	maxLines = 1_000_000

	layoutAdvice = `this is no transcript: it is not JSON, no row names a column "text", and no line starts as "customer:" or "agent:" does; give other headings as in --column text=Body`
)

// Fields lists what a line can give. They are those of a record for the batch endpoint, and a date that stands apart from its time.
var Fields = []string{"text", "from", "time", "date", "conversation", "queue", "agent", "customer", "id", "type", "amount"}

// headings has each field's other spellings, as [sheet.Fold] gives them. The first that a file has wins.
var headings = map[string][]string{
	"text":         strings.Fields("message content body utterance msg 内容 消息 消息内容"),
	"from":         strings.Fields("role speaker sendertype sender author 角色 发送方"),
	"time":         strings.Fields("timestamp at datetime sentat createdat sent 时间 发送时间"),
	"date":         strings.Fields("日期"),
	"conversation": strings.Fields("conversationid convoid chatid chat sessionid session dialogueid contact 会话 会话id"),
	"queue":        strings.Fields("queuename 队列"),
	"agent":        strings.Fields("agentid agentname 坐席"),
	"customer":     strings.Fields("customerid"),
	"id":           strings.Fields("messageid"),
}

var (
	jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[{\[\]])`)
	// spoken matches "[10:02] Agent: Hello" and "2026-01-05 10:02:11 客服：您好".
	spoken = regexp.MustCompile(`^\s*(?:\[([^\]]*\d[^\]]*)\]|(\d[-\d/.:TZ+ ]*:\d\d(?:Z| ?[AaPp][Mm]\b)?))?\s*([^:：]{1,40}?)\s*[:：]\s*(.*)$`)
)

// Options settle what a file leaves open.
type Options struct {
	sheet.Options
	// Columns gives a heading to any of Fields, and Speakers says who a name is: customer, agent or bot.
	Columns, Speakers map[string]string
	// Dates is one of calllog.DateStyles, or empty.
	Dates string
}

// A line is one message, end or order, as the file has it.
type line struct {
	// place is such as "row 7".
	place  string
	fields map[string]string
	// event is set for one of Holdfast's own, which needs no fields.
	event []byte
}

// spellings returns the folded headings that give a field, best first.
func (o Options) spellings(field string) []string {
	if given, named := o.Columns[field]; named {
		return []string{sheet.Fold(given)}
	}
	return append([]string{field}, headings[field]...)
}

// columns places each field that is among some headings.
func (o Options) columns(cells []string) map[string]int {
	folded, found := make([]string, len(cells)), map[string]int{}
	for i, cell := range cells {
		folded[i] = sheet.Fold(cell)
	}
	for _, field := range Fields {
		for _, spelling := range slices.Backward(o.spellings(field)) {
			if i := slices.Index(folded, spelling); i >= 0 {
				found[field] = i
			}
		}
	}
	return found
}

func (o Options) read(path string) ([]line, error) {
	raw, err := sheet.ReadFile(path, maxSize)
	if err != nil {
		return nil, err
	}
	text, err := sheet.Decode(raw, o.Encoding)
	if err != nil {
		return nil, err
	}
	var lines []line
	if jsonStart.MatchString(text) {
		lines, err = o.readJSON(text)
	} else {
		isHeader := func(cells []string) bool {
			found := o.columns(cells)
			_, has := found["text"]
			return has && (len(found) > 1 || len(o.Columns) > 0 || sheet.Fold(cells[found["text"]]) == "text")
		}
		form := sheet.Form{Plural: "transcripts", NoHeader: layoutAdvice, IsHeader: isHeader, MaxSize: maxSize, MaxCells: maxCells, Exact: true}
		table, tableErr := sheet.Read(path, form, o.Options)
		if tableErr == nil {
			lines, err = o.readTable(table.Rows[0], table.Rows[1:])
		} else if lines = o.readSpoken(text); len(lines) == 0 || !strings.HasSuffix(tableErr.Error(), layoutAdvice) {
			return nil, tableErr
		}
	}
	if err == nil && len(lines) == 0 {
		err = errors.New("it holds no messages")
	} else if len(lines) > maxLines {
		err = fmt.Errorf("it holds more than %d messages; split it", maxLines)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lines, nil
}

func (o Options) readTable(header sheet.Row, rows []sheet.Row) (lines []line, err error) {
	columns := o.columns(header.Cells)
	for field, heading := range o.Columns {
		if _, found := columns[field]; !found {
			return nil, fmt.Errorf("row %d: there is no column %q", header.Number, heading)
		}
	}
	for i, row := range rows {
		if slices.Equal(row.Cells, header.Cells) || i == len(rows)-1 && sheet.IsTotal(row.Cell(0)) {
			continue
		}
		if err := row.Fits(header); err != nil {
			return nil, fmt.Errorf("row %d: %w", row.Number, err)
		}
		l := line{place: fmt.Sprint("row ", row.Number), fields: map[string]string{}}
		for field, column := range columns {
			if l.fields[field] = row.Cell(column); field != "text" && sheet.IsPlaceholder(row.Cell(column)) {
				l.fields[field] = ""
			}
		}
		lines = append(lines, l)
	}
	return lines, nil
}

// readSpoken reads one conversation as a chat window shows it. A line that names no known speaker goes on with the one before.
func (o Options) readSpoken(text string) (lines []line) {
	var said [][]string
	number := 0
	for row := range strings.Lines(text) {
		number++
		row = strings.TrimSpace(row)
		// A line with a time is a new message even if its speaker is unknown, which is then refused by name.
		if m := spoken.FindStringSubmatch(row); m != nil && (o.speaker(m[3]) != "" || m[1]+m[2] != "" && len(lines) > 0) {
			lines, said = append(lines, line{place: fmt.Sprint("line ", number), fields: map[string]string{"time": m[1] + m[2], "from": m[3]}}), append(said, []string{m[4]})
		} else if len(lines) > 0 && row != "" {
			said[len(said)-1] = append(said[len(said)-1], row)
		}
	}
	for i, l := range lines {
		l.fields["text"] = strings.TrimSpace(strings.Join(said[i], "\n"))
	}
	return lines
}
