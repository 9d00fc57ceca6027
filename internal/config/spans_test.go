package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSpansAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"Mon-Fri 9:00-17:00":                     "mon-fri 09:00-17:00",
		" Monday to Friday: 9am – 5:30 PM ":      "mon-fri 09:00-17:30",
		"Mon–Fri\u00a09 a.m.—5 p.m.":             "mon-fri 09:00-17:00",
		"weekdays 9-17":                          "mon-fri 09:00-17:00",
		"Tues, Weds & Thurs 0900-1730":           "tue-thu 09:00-17:30",
		"mo we fr 9.30-12:00, 1-5pm":             "mon,wed,fri 09:30-12:00|mon,wed,fri 13:00-17:00",
		"Saturdays and Sundays 9-5pm":            "sat,sun 09:00-17:00",
		"fri-mon 22:00-6:00":                     "mon,fri-sun 22:00-06:00",
		"sun 10pm-6am":                           "sun 22:00-06:00",
		"sat noon to midnight; sun 12am-12:30pm": "sat 12:00-00:00|sun 00:00-12:30",
		"every day all day":                      "daily 00:00-24:00",
		"daily 09:00:05-09:00":                   "daily 09:00:05-09:00",
	} {
		parsed, err := ParseSpans([]string{typed})
		require.NoError(t, err)
		require.Equal(t, want, strings.Join(FormatSpans(parsed), "|"), typed)
	}
}

func TestASpanIsNeverGuessed(t *testing.T) {
	for _, typed := range []string{
		"", ";", "mon", "09:00-17:00", "mon 09:00", "t 09:00-17:00", "mon- 09:00-17:00", "monsoon 09:00-17:00", "mon 09:60-17:00", "mon 24:00-02:00",
		"mon 09:00-24:01", "mon 13pm-2pm", "mon 9-5", "mon 9:00-5:30", "mon 9am-5", "mon 10-2am", "mon 1pm-5", "mon 1-2-3", "mon 9-17,",
	} {
		_, err := ParseSpans([]string{typed})
		require.Error(t, err, typed)
	}
}
