package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

func utc(text string) time.Time {
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return at
}

func TestASpanFollowsTheWallClock(t *testing.T) {
	// London's clocks go forward at 01:00 UTC on 29 March 2026, and back at 01:00 UTC on 25 October.
	london := func(from, to time.Duration, holidays ...string) routing.Schedule {
		s := daily("Europe/London", from*time.Minute, to*time.Minute)
		s.Holidays = holidays
		return s
	}
	fridayNight := routing.Schedule{Zone: "UTC", Spans: []routing.Span{{Days: []time.Weekday{time.Friday}, From: 22 * time.Hour, To: 6 * time.Hour}}}
	for name, c := range map[string]struct {
		schedule            routing.Schedule
		from, opens, closes string
	}{
		"winter":                       {london(540, 1020), "2026-03-28 00:00", "2026-03-28 09:00", "2026-03-28 17:00"},
		"the first day of summer":      {london(540, 1020), "2026-03-28 17:00", "2026-03-29 08:00", "2026-03-29 16:00"},
		"the first day of winter":      {london(540, 1020), "2026-10-24 16:00", "2026-10-25 09:00", "2026-10-25 17:00"},
		"a short night":                {london(1320, 360), "2026-03-28 12:00", "2026-03-28 22:00", "2026-03-29 05:00"},
		"a long night":                 {london(1320, 360), "2026-10-24 12:00", "2026-10-24 21:00", "2026-10-25 06:00"},
		"an end that is skipped":       {london(0, 90), "2026-03-28 12:00", "2026-03-29 00:00", "2026-03-29 01:00"},
		"an end that comes twice":      {london(0, 90), "2026-10-25 00:45", "2026-10-25 01:00", "2026-10-25 01:30"},
		"a start that is gone back on": {london(90, 300), "2026-10-24 12:00", "2026-10-25 00:30", "2026-10-25 01:00"},
		"holidays":                     {london(540, 1020, "12-25", "2026-12-26"), "2026-12-24 17:00", "2026-12-27 09:00", "2026-12-27 17:00"},
		"a night into a holiday":       {london(1320, 360, "12-25"), "2026-12-24 12:00", "2026-12-24 22:00", "2026-12-25 06:00"},
		"all day, until a holiday":     {london(0, 1440, "12-20", "12-25"), "2026-12-20 12:00", "2026-12-21 00:00", "2026-12-25 00:00"},
		"a night into a day off":       {fridayNight, "2026-01-05 00:00", "2026-01-09 22:00", "2026-01-10 06:00"},
		"the end of a leap year":       {london(540, 1020), "2040-12-30 17:00", "2040-12-31 09:00", "2040-12-31 17:00"},
	} {
		t.Run(name, func(t *testing.T) {
			for at := utc(c.from); !at.After(utc(c.closes)); at = at.Add(time.Minute) {
				require.Equal(t, !at.Before(utc(c.opens)) && at.Before(utc(c.closes)), c.schedule.Open(at), "at %v", at)
			}
			require.Equal(t, utc(c.opens), c.schedule.NextOpen(utc(c.opens).Add(-time.Minute)))
			require.Equal(t, utc(c.closes), c.schedule.NextClose(utc(c.from)))
		})
	}
}

func TestAScheduleThatIsAlwaysOrNeverOpenHasNoClose(t *testing.T) {
	for _, s := range []routing.Schedule{daily("Europe/London", 0, 0), {Zone: "UTC"}} {
		require.Zero(t, s.NextClose(utc("2026-03-20 00:00")))
	}
}

func TestNextCloseAgreesWithAScanOfEveryMinute(t *testing.T) {
	// Santiago changes its clocks at midnight, and Lord Howe by half an hour.
	changes := [][2]string{
		{"Europe/London", "2026-03-29"}, {"Europe/London", "2026-10-25"}, {"America/Santiago", "2026-04-05"}, {"America/Santiago", "2026-09-06"},
		{"Australia/Lord_Howe", "2026-04-04"}, {"Australia/Lord_Howe", "2026-10-03"}, {"America/New_York", "2040-12-31"}, {"Asia/Kathmandu", "2026-01-01"},
	}
	rapid.Check(t, func(t *rapid.T) {
		change := oneOf(t, "change", changes...)
		day := utc(change[1] + " 00:00")
		s := routing.Schedule{Zone: change[0], Holidays: oneOf(t, "holidays", nil, []string{change[1]}, []string{day.AddDate(0, 0, -1).Format("01-02")})}
		quarters := func(most int) time.Duration {
			return time.Duration(rapid.IntRange(0, most).Draw(t, "quarters")) * 15 * time.Minute
		}
		for range oneOf(t, "spans", 1, 2, 3) {
			days := rapid.Permutation([]time.Weekday{0, 6, 5, 1, 2, 3, 4}).Draw(t, "days")[:oneOf(t, "count", 6, 3, 1)]
			s.Spans = append(s.Spans, routing.Span{Days: days, From: quarters(95), To: quarters(96)})
		}
		require.NoError(t, s.Check())
		after := day.Add(12*time.Hour - quarters(192))
		var want time.Time
		for at, was := after, false; want.IsZero() && at.Before(after.AddDate(0, 0, 35)); at = at.Add(time.Minute) {
			open := s.Open(at)
			if was && !open {
				want = at
			}
			was = open
		}
		require.Equal(t, want, s.NextClose(after.Add(oneOf(t, "offset", 0, time.Nanosecond, 59*time.Second))))
	})
}
