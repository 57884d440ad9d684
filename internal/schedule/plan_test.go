package schedule_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/schedule"
)

const day = 24 * time.Hour

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse("2006-01-02 15:04Z07:00", text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestCheckNamesTheKey(t *testing.T) {
	for _, c := range []struct {
		plan       schedule.Plan
		key, words string
	}{
		{schedule.Plan{Schedule: "daily"}, "schedule", "five fields"},
		{schedule.Plan{Schedule: " "}, "schedule", "five fields"},
		{schedule.Plan{Schedule: "0 0 3 * * *"}, "schedule", "five fields"},
		{schedule.Plan{Schedule: "61 * * * *"}, "schedule", "61"},
		{schedule.Plan{Schedule: "@reboot"}, "schedule", "@reboot"},
		{schedule.Plan{Schedule: "0 0 30 2 *"}, "schedule", "never fires"},
		{schedule.Plan{Schedule: ", * * * *"}, "schedule", "never fires"},
		{schedule.Plan{Schedule: "CRON_TZ=Asia/Tokyo 0 3 * * *"}, "schedule", "set timezone"},
		{schedule.Plan{Schedule: "TZ=UTC"}, "schedule", "set timezone"},
		{schedule.Plan{Schedule: "@every 10ms"}, "schedule", "from 1s"},
		{schedule.Plan{Schedule: "@every"}, "schedule", "from 1s"},
		{schedule.Plan{Timezone: "Mars/Olympus"}, "timezone", "Europe/Lisbon"},
		{schedule.Plan{Timezone: "Local"}, "timezone", "Europe/Lisbon"},
		{schedule.Plan{Window: "night"}, "window", "01:00-05:00"},
		{schedule.Plan{Window: "01:00-24:30"}, "window", "01:00-05:00"},
		{schedule.Plan{Window: "01:00-01:00"}, "window", "closes as it opens"},
		{schedule.Plan{Schedule: "@daily", AccountsSchedule: "x"}, "accountsSchedule", "five fields"},
		{schedule.Plan{AccountsSchedule: "@daily"}, "accountsSchedule", "needs a schedule"},
		{schedule.Plan{MaxAge: -1}, "maxAge", "negative"},
		{schedule.Plan{Priority: 1001}, "priority", "1000"},
		{schedule.Plan{BatchSize: -1}, "batchSize", "from 0"},
		{schedule.Plan{Concurrency: 17}, "concurrency", "16"},
		{schedule.Plan{After: make([]string, 51)}, "after", "50"},
	} {
		err := c.plan.Check()
		if problem, ok := errors.AsType[*schedule.KeyError](err); !ok || problem.Key != c.key || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%+v: got %v, want %s … %s", c.plan, err, c.key, c.words)
		}
	}
	if problems := (&schedule.Plan{Schedule: "x", Timezone: "y", Window: "z"}).Problems(); len(problems) != 3 {
		t.Errorf("got %v, want all three mistakes", problems)
	}
}

func TestNext(t *testing.T) {
	const york = "America/New_York"
	for name, c := range map[string]struct {
		cron, zone, window, from string
		want                     []string
	}{
		"in its zone":             {" 0  3 * * * ", "Asia/Tokyo", "", "2027-01-01 00:00Z", []string{"2027-01-02 03:00+09:00", "2027-01-03 03:00+09:00"}},
		"Sunday as 7":             {"0 0 * * 6-7", "", "", "2027-01-01 00:00Z", []string{"2027-01-02 00:00Z", "2027-01-03 00:00Z", "2027-01-09 00:00Z"}},
		"an interval":             {"@every 6h", "", "", "2027-01-01 01:00Z", []string{"2027-01-01 06:00Z", "2027-01-01 12:00Z"}},
		"waiting for the window":  {"@Daily", "", "1:00 – 5:00", "2027-01-01 00:30Z", []string{"2027-01-01 01:00Z", "2027-01-02 01:00Z"}},
		"across midnight":         {"@hourly", "", "22:30-01:00", "2027-01-01 12:00Z", []string{"2027-01-01 22:30Z", "2027-01-01 23:00Z", "2027-01-02 00:00Z", "2027-01-02 22:30Z"}},
		"all day":                 {"@hourly", "", "00:00-24:00", "2027-01-01 22:00Z", []string{"2027-01-01 23:00Z", "2027-01-02 00:00Z"}},
		"a skipped hour":          {"15,45 2 * * *", york, "", "2027-03-13 12:00Z", []string{"2027-03-14 03:00-04:00", "2027-03-15 02:15-04:00"}},
		"a repeated hour":         {"30 1 * * *", york, "", "2027-11-06 12:00Z", []string{"2027-11-07 01:30-04:00", "2027-11-08 01:30-05:00"}},
		"inside a repeated hour":  {"30 1 * * *", york, "", "2027-11-07 01:10-05:00", []string{"2027-11-08 01:30-05:00"}},
		"hourly, clock set back":  {"@hourly", york, "", "2027-11-07 00:30-04:00", []string{"2027-11-07 01:00-04:00", "2027-11-07 01:00-05:00", "2027-11-07 02:00-05:00"}},
		"hourly, clock set ahead": {"@hourly", york, "", "2027-03-14 00:30-05:00", []string{"2027-03-14 01:00-05:00", "2027-03-14 03:00-04:00", "2027-03-14 04:00-04:00"}},
		"a skipped window":        {"@daily", york, "02:00-02:30", "2027-03-13 12:00Z", []string{"2027-03-14 03:00-04:00", "2027-03-15 02:00-04:00"}},
		"a repeated window":       {"@daily", york, "01:00-01:30", "2027-11-06 12:00Z", []string{"2027-11-07 01:00-04:00", "2027-11-08 01:00-05:00"}},
		"a skipped midnight":      {"@daily", "America/Santiago", "", "2027-09-04 12:00Z", []string{"2027-09-05 01:00-03:00", "2027-09-06 00:00-03:00"}},
		"the end of a leap year":  {"@daily", york, "", "2040-12-30 12:00Z", []string{"2040-12-31 00:00-05:00", "2041-01-01 00:00-05:00", "2041-01-02 00:00-05:00"}},
	} {
		plan := &schedule.Plan{Schedule: c.cron, Timezone: c.zone, Window: c.window}
		run := at(t, c.from)
		for _, want := range c.want {
			if run = plan.Next(run); !run.Equal(at(t, want)) {
				t.Errorf("%s: got %v, want %s (%v)", name, run, want, plan.Check())
			}
		}
	}
}

func TestADailyPlanRunsOnceEachDayOfTheYear(t *testing.T) {
	for _, zone := range []string{"Europe/Lisbon", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca"} {
		for hour := range 4 {
			plan := &schedule.Plan{Schedule: fmt.Sprintf("15 %d * * *", hour), Timezone: zone}
			run := plan.Next(at(t, "2027-01-01 12:00Z"))
			for range 360 {
				next := plan.Next(run)
				if next.YearDay() != run.YearDay()+1 {
					t.Fatalf("%+v: %v follows %v", plan, next, run)
				}
				run = next
			}
		}
	}
}

func TestEffectiveMaxAgeIsTwiceTheLongestWait(t *testing.T) {
	for _, c := range []struct {
		cron, window string
		longest      time.Duration
	}{
		{"", "", 0},
		{"@every 10s", "", 10 * time.Second},
		{"@hourly", "", time.Hour},
		{"@daily", "01:00-05:00", day},
		{"0 9,10 * * *", "", 23 * time.Hour},
		{"0 9 * * 1-5", "", 3 * day},
		{"* * * * 1-5", "", 2*day + time.Minute},
		{"@monthly", "", 31 * day},
		{"0 0 29 2 *", "", (4*365 + 1) * day},
		{"*/15 * * * *", "22:00-04:00", 18*time.Hour + 15*time.Minute},
		{"@every 1s", "01:00-05:00", 20*time.Hour + time.Second},
		{"@every 1d", "01:00-05:00", day},
	} {
		plan := &schedule.Plan{Schedule: c.cron, Window: c.window, Timezone: "Europe/Lisbon"}
		if got := plan.EffectiveMaxAge(); got != 2*c.longest {
			t.Errorf("%+v: got %v, want %v", plan, got, 2*c.longest)
		}
	}
	if got := (&schedule.Plan{Schedule: "@daily", MaxAge: time.Hour}).EffectiveMaxAge(); got != time.Hour {
		t.Errorf("got %v, want the plan's own maxAge", got)
	}
}

func TestOffsetsAreStableSmallAndOrderedByPriority(t *testing.T) {
	from := at(t, "2027-01-01 00:00Z")
	for cron, limit := range map[string]time.Duration{"@daily": time.Minute, "@every 10s": time.Second} {
		var latestSoFar time.Duration
		for _, priority := range []int{100, 2, 1, 0, -1, -50} {
			plan := &schedule.Plan{Schedule: cron, Priority: priority}
			var offsets []time.Duration
			for source := range 20 {
				run := plan.NextFor(fmt.Sprint(source), from)
				offset := run.Sub(plan.Next(from))
				if again := plan.NextFor(fmt.Sprint(source), run).Sub(plan.Next(run)); again != offset {
					t.Fatalf("%+v: the offset went from %v to %v", plan, offset, again)
				}
				offsets = append(offsets, offset)
			}
			if first, last := slices.Min(offsets), slices.Max(offsets); first < latestSoFar || first == last || last >= limit {
				t.Errorf("%+v: offsets run from %v to %v, after %v", plan, first, last, latestSoFar)
			}
			latestSoFar = slices.Max(offsets)
		}
	}
}

func TestAccountsAreReadLessOften(t *testing.T) {
	for cron, want := range map[string]string{"@hourly": "@daily", "0 3 * * *": "@weekly", "@monthly": "@monthly"} {
		if got := (&schedule.Plan{Schedule: cron}).Accounts().Schedule; got != want {
			t.Errorf("%s: got %s, want %s", cron, got, want)
		}
	}
	if plan := (&schedule.Plan{}).Accounts(); plan != nil {
		t.Errorf("got %+v for a source without a schedule", plan)
	}
}
