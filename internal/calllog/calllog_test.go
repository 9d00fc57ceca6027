package calllog

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"holdfast/internal/simulate"
)

var start = time.Date(2024, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3600))

func read(t *testing.T, text string, options Options) ([]simulate.Call, error) {
	path := filepath.Join(t.TempDir(), "calls")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	options.Start = start
	calls, _, err := Read(path, options)
	return calls, err
}

func utc(text string) time.Time {
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		panic(err)
	}
	return at
}

var twoCalls = []simulate.Call{
	{Arrival: utc("2026-01-05 08:30:00"), Queue: "-a", Talk: 1200500 * time.Millisecond, Patience: simulate.Endless, Priority: -30 * time.Second},
	{Arrival: utc("2026-01-13 13:05:07"), Queue: "b", Talk: simulate.Unknown, Patience: 75 * time.Second},
}

func TestALogReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{
		"\ufeffarrival,queue,talk_seconds,patience_seconds,priority\r\n2026-01-05T09:30:00.000+01:00,'-a,1200.5,,'-30\r\n2026-01-13T13:05:07Z,b,,75,0\r\n",
		"January's calls\n\nQueue;Arrival;Talk time (s);Patience;Priority;Agent\nb;13.01.2026 14:05:07;-;75;;\n;;\n-a;05.01.2026 09:30;1.200,5;;−30;x\nTotal;;1.200,5\n",
		"Date\tTime\tqueue\ttalk\tpatience\tpriority\n1/5/26\t9:30 AM\t-a\t0:20:00.5\tn/a\t-30\n1/13/26\t2:05:07 PM\tb\tNaN\t1:15\t\n",
		"arrival,queue,Talk (ms),patience_minutes,priority\n1767601800,-a,\"1,200,500\",,-30 s\narrival,queue,Talk (ms),patience_minutes,priority\n1768309507000,b,,1.25,\n",
	} {
		calls, err := read(t, text, Options{})
		require.NoError(t, err, text)
		require.Equal(t, twoCalls, calls, text)
	}
	calls, err := read(t, "day,vru_exit,type,ser_time,patience,priority\n260105,9:30:00,-a,20m0.5s,,-30\n260113,14:05:07,b,,75,", Options{
		Dates: "ymd", Columns: map[string]string{"date": "day", "arrival": "vru_exit", "queue": "Type", "talk_seconds": "ser_time"},
	})
	require.NoError(t, err)
	require.Equal(t, twoCalls, calls)
}

func TestAWorkbooksTimesAreReadInFullWhateverTheirFormat(t *testing.T) {
	for _, format := range []string{"m/d/yy h:mm", "dd.mm.yyyy", "d-mmm", "yyyy-mm-dd hh:mm", "mmmm d, yyyy", "yyyy\"年\"m\"月\"d\"日\"", "h:mm AM/PM"} {
		book := excelize.NewFile()
		require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"arrival", "queue", "talk_seconds", "patience_seconds", "priority"}))
		require.NoError(t, book.SetSheetRow("Sheet1", "A3", &[]any{utc("2026-01-05 09:30:00"), "-a", 1200.5, nil, -30}))
		require.NoError(t, book.SetSheetRow("Sheet1", "A4", &[]any{utc("2026-01-13 14:05:07"), "b", nil, 75.0 / 86400}))
		for column, format := range map[string]string{"A": format, "C": "#,##0", "D": "h:mm"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", column+"3", column+"4", style))
		}
		saved, err := book.WriteToBuffer()
		require.NoError(t, err)
		calls, err := read(t, saved.String(), Options{})
		require.NoError(t, err, format)
		require.Equal(t, twoCalls, calls, format)
	}
}

func TestAnArrivalIsReadInEachSpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-01-13 13:05:00": {
			"2026-01-13 14:05", "2026/1/13 14:05:00", "2026-01-13t14:05:00", "2026-01-13 08:05:00 -0500", "2026-01-13 13:05 UTC", "2026-01-13 18:35:00+05:30",
			"2026-01-13 13:05:00+00", "13/01/2026 14:05", "1/13/2026 2:05 p.m.", "13-Jan-26 14:05", "January 13th, 2026 at 2:05PM", "Tue, 13 Jan 2026 13:05:00 GMT",
			"Tue Jan 13 14:05:00 2026", "2026年1月13日 下午2:05", "20260113 14:05", "20260113140500", "20260113T130500Z", "２０２６-０１-１３ １４:０５", "14:05 13.1.2026",
		},
		"2026-03-01 23:00:00":   {"2026-03-02 12:00 AM", "2026-03-01 24:00", "2 March 2026 0:00"},
		"1999-01-01 08:00:00":   {"990101 9:00:00", "1/1/99 9:00"},
		"2024-01-01 00:00:01.5": {"3601.5", "3601,5", "3,601.5", "1:00:01.5", "3.6015E+03", "1h0m1.5s"},
		"2024-01-02 01:00:00":   {"26:00:00", "93600"},
	} {
		for _, text := range spellings {
			calls, err := read(t, "arrival;talk\n"+text+";1", Options{})
			require.NoError(t, err, text)
			require.Equal(t, utc(want), calls[0].Arrival, text)
		}
	}
}

func TestWhatAFileLeavesOpenIsRefusedUntilAFlagSettlesIt(t *testing.T) {
	for _, c := range []struct {
		rows, cause string
		options     Options
		arrival     string
		talk        time.Duration
	}{
		{"01/02/2026 10:00;1", "row 2: arrival \"01/02/2026 10:00\": no row shows which number is the day; give --dates dmy or --dates mdy", Options{Dates: "mdy"}, "2026-01-02 09:00:00", time.Second},
		{"26-01-15 10:00;1\n26-01-16 10:00;1", "--dates dmy or --dates ymd", Options{Dates: "ymd"}, "2026-01-15 09:00:00", time.Second},
		{"46027.39583333;1", "--dates days", Options{Dates: "days"}, "2026-01-05 08:30:00", time.Second},
		{"0;1,250", "--decimal point or --decimal comma", Options{Decimal: "comma"}, "2023-12-31 23:00:00", 1250 * time.Millisecond},
		{"0;1.250", "--decimal point or --decimal comma", Options{Decimal: "comma"}, "2023-12-31 23:00:00", 1250 * time.Second},
	} {
		_, err := read(t, "arrival;talk\n"+c.rows, Options{})
		require.ErrorContains(t, err, c.cause)
		calls, err := read(t, "arrival;talk\n"+c.rows, c.options)
		require.NoError(t, err)
		require.Equal(t, []any{utc(c.arrival), c.talk}, []any{calls[0].Arrival, calls[0].Talk})
	}
}

func TestOneCellSettlesTheDecimalMarkForTheRest(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"arrival;talk\n0;1.250\n1;2,5": 1250 * time.Second, "arrival;talk\n0;1,250\n1,5;2": 1250 * time.Millisecond,
		"arrival,talk\n0,\"1,250\"\n1,2.5": 1250 * time.Second, "arrival,talk\n0,1.250": 1250 * time.Millisecond,
	} {
		calls, err := read(t, text, Options{})
		require.NoError(t, err)
		require.Equal(t, want, calls[0].Talk, text)
	}
}

func TestABadLogIsRefusedWithItsRowAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                     "no row names both an arrival and a talk_seconds column",
		"arrival,talk\n":                                       "row 1: there are no calls",
		"arrival,talk,Talk time\n0,1,2":                        `the columns "talk" and "Talk time" both give the talk_seconds`,
		"arrival,talk\n0,1\n\n,1":                              `row 4: arrival "": it is empty`,
		"arrival,queue,talk\n0,,1":                             `row 2: queue "": it is empty`,
		"arrival,queue,talk\n0,caf\xe9,1":                      "--encoding",
		"arrival,talk\n0,12,5":                                 `row 2: "5" is in a column with no heading`,
		"arrival,talk\n0,-1":                                   "it is negative",
		"arrival,talk\n-1,1":                                   "it is negative",
		"arrival,talk\n0,Inf":                                  "it must be a number of seconds",
		"arrival,talk\n0,1e30":                                 "it is more than 168 hours",
		"arrival,talk\n1e30,1":                                 "it must be a number of seconds",
		"arrival,talk,priority\n0,1,high":                      `priority "high"`,
		"arrival,talk\n2026-02-30 10:00,1":                     "there is no such day",
		"arrival,talk\n05:07.0,1":                              "only minutes and seconds",
		"arrival,talk\n2026-01-05,1":                           "no arrival has a time of day",
		"arrival,talk\n2026-01-05 10:00 EST,1":                 `"est" is no English month`,
		"arrival,talk\n2026-01-05 10:00,1\n5,1":                "row 3: arrival \"5\": some arrivals have a date and some do not",
		"arrival,talk\n13/1/2026 10:00,1\n1/14/2026 10:00,1":   "--dates",
		"arrival,talk\n2026-01-05 10:00,1\n2006-01-05 10:00,1": "is a date wrong?",
	} {
		_, err := read(t, text, Options{})
		require.ErrorContains(t, err, want, text)
	}
}
