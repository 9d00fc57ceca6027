package importer

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"holdfast/internal/config"
	"holdfast/routing"
)

func agentsOf(t *testing.T, path string, options RosterOptions) []routing.Profile {
	t.Helper()
	result, err := Roster(path, options)
	require.NoError(t, err)
	if options.Into == nil {
		require.True(t, strings.HasPrefix(string(result.YAML), "agents:\n"))
		result.YAML = append([]byte("queues: [{name: q}]\n"), result.YAML...)
	}
	file, err := config.Parse("imported", result.YAML)
	require.NoError(t, err)
	return file.Agents
}

func TestARosterGivesEveryColumnToItsAgent(t *testing.T) {
	weekdays := []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
	require.Equal(t, []routing.Profile{
		{
			ID: "agent-1001", Endpoint: "user/1001", Skills: routing.Skills{"refunds": 3, "orders": 1},
			Shifts: &routing.Schedule{Zone: "Europe/London", Spans: []routing.Span{{Days: weekdays, From: 9 * time.Hour, To: 17*time.Hour + 30*time.Minute}}},
		},
		{ID: "agent-zoë", Endpoint: "user/1002", Skills: routing.Skills{"orders": 2}, OnDemand: true},
		{
			ID: "agent-1003", Endpoint: "user/1003",
			Shifts: &routing.Schedule{Zone: "America/New_York", Spans: []routing.Span{{Days: []time.Weekday{time.Saturday}, From: 22 * time.Hour, To: 6 * time.Hour}}},
		},
	}, agentsOf(t, "testdata/roster.csv", RosterOptions{}))
}

var oneAgent = []routing.Profile{{ID: "é1", Endpoint: "user/0044", Skills: routing.Skills{"refunds": 3, "orders": 1}}}

func TestARosterReadsTheSameHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\text\tskills\r\né1\t0044\trefunds:3, orders\r\n")
	require.NoError(t, err)
	for _, text := range []string{
		utf16,
		"\ufeffsep=;\rAgent ID;Ext.;SKILLS\ré1;=\"\"0044\"\";\"refunds = 3; orders\"\r",
		"The \"late\" team, week 2\n,,\nName,agent_id,Endpoint,Skills (name:level),\n\nCaf\xe9, é1 ,user/0044,\"refunds (3)\norders\",\n,,,\n",
		"#|Login|Extension|Refunds|Orders|Spanish|Email\n1|é1|'0044|3.0|X|-|a@example.com\n",
		"id,extension,skills,Skill: Orders\né1,００４４,refunds：3,yes\nid,extension,skills,Skill: Orders\n",
	} {
		text = strings.ReplaceAll(text, `=""0044""`, `"=""0044"""`)
		require.Equal(t, oneAgent, agentsOf(t, save(t, "roster", text)[0], RosterOptions{}), text)
	}
	path := save(t, "roster", "id;ext;refunds;orders;cabin\n\xe91;0044;3;1;7")[0]
	require.Equal(t, oneAgent, agentsOf(t, path, RosterOptions{Encoding: "windows-1252", Ignore: []string{"Cabin"}}))
}

func TestAWorkbooksRosterIsFoundAmongItsSheets(t *testing.T) {
	save(t)
	book := excelize.NewFile()
	addRoster := func(sheet string) {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(sheet, "B3", &[]any{"ID", "Extension", "Refunds", "Orders"}))
		require.NoError(t, book.SetSheetRow(sheet, "B5", &[]any{"é1", "0044", 3, true}))
		require.NoError(t, book.SaveAs("roster.xlsx"))
	}
	addRoster("May")
	require.Equal(t, oneAgent, agentsOf(t, "roster.xlsx", RosterOptions{}))

	addRoster("June")
	_, err := Roster("roster.xlsx", RosterOptions{})
	require.ErrorContains(t, err, `the sheets "May" and "June" are both rosters; choose one with --sheet`)
	require.Equal(t, oneAgent, agentsOf(t, "roster.xlsx", RosterOptions{Sheet: "June"}))
}

func TestABadOrAmbiguousRosterIsRefusedWithRowAndCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                      "no row names both an id column",
		"id,ext\n":                              "row 1: there are no agents",
		"id,ext,Extension\na,1,2":               `row 1: the columns "ext" and "Extension" both give the extension`,
		"id,ext,notes\na,1,\"x\ny\"\n\na,2":     `row 4: agent "a" is already in row 2`,
		"id,ext\na,1\n,2":                       `row 3: id "": it is empty`,
		"id,ext\na,1\nTotal,1":                  "row 3: id \"Total\": this is a row of totals",
		"id,ext,orders\na,1,2.5":                `row 2: orders "2.5": a level must be`,
		"id,ext\na,":                            `row 2: agent "a" has no endpoint or extension`,
		"id,ext\n\xe9,1":                        "--encoding",
		"id,ext\na,4.42E+11":                    "row 2: ext \"4.42E+11\": the spreadsheet has written it as an amount",
		"id,ext\na,1.001":                       "written it as an amount",
		"id,ext\n#REF!,1":                       "a formula's error",
		"id,endpoint\na,1001":                   "put a bare number in a column called extension",
		"id,endpoint\na,[api_on_answer=x]a/b":   "sets a variable that an endpoint may not",
		"id,ext,skills\na,1,refunds,orders":     `row 2: "orders" is in a column with no heading`,
		"id,ext,skills\na,1,\"refunds\nb,2,x":   "row 2: a quote is not closed",
		"id,ext,skills\na,1,refunds 3":          "could be a name or a level",
		"id,ext,skills\na,1,refunds:high":       "a level must be a whole number",
		"id,ext,skills\na,1,x:1;x:2":            "both level 1 and level 2",
		"id,ext,skills\na,1,orders\nb,2,Orders": `row 3: skills "Orders": the skill "Orders" is spelt "orders" further up`,
		"id,ext,orders\na,1,2\nb,2,soon":        `row 3: orders "soon": a level must be`,
		"id,ext,skill 1,skill 2\na,1,x,y":       `the column "skill 1" names no skill`,
		"id,ext,on demand\na,1,maybe":           "it must be yes or no",
		"id,ext,shift\na,1,mon 09:00-17:00":     "they need a time zone",
		"id,ext,shift,tz\na,1,early,UTC":        `row 2: shift "early"`,
		"id,ext,shift,tz\na,1,mon 9am-5pm,Mars": `row 2: shifts: "Mars" is not a time zone`,
		"PK\x03\x04":                            "cannot be read as .xlsx",
	} {
		result, err := Roster(save(t, "roster", text)[0], RosterOptions{})
		require.ErrorContains(t, err, cause, text)
		require.Empty(t, result.YAML)
	}
}

func TestARosterChangesOnlyWhatItHasColumnsFor(t *testing.T) {
	into, err := config.Parse("site", []byte(`
queues: [{name: q, skills: {Refunds: 1}}]
agents:
  - {id: kept, endpoint: user/1}
  - {id: moved, endpoint: user/2, skills: {orders: 1}, on_demand: true}`))
	require.NoError(t, err)
	require.Equal(t, []routing.Profile{
		{ID: "kept", Endpoint: "user/1"},
		{ID: "moved", Endpoint: "user/22", Skills: routing.Skills{"Refunds": 2}, OnDemand: true},
		{ID: "new", Endpoint: "user/3"},
	}, agentsOf(t, save(t, "roster", "id,ext,REFUNDS\nnew,3,\nmoved,22,2")[0], RosterOptions{Into: &into}))
}
