package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// recurrence is a parsed cron expression: either a calendar or a fixed interval.
type recurrence struct {
	calendar *cron.SpecSchedule
	every    time.Duration
}

// sampleStart is where a calendar is tried out. The eight years from it hold two leap days.
var sampleStart = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// endsOnSeven matches a day of the week, or a range of them, that calls Sunday 7, as crontabs may.
var endsOnSeven = regexp.MustCompile(`^(?:([0-6])-)?7$`)

// parseCron's errors complete a sentence that begins with the expression.
func parseCron(text string) (recurrence, error) {
	const maxBytes, maxInterval = 500, 366 * day
	fields := strings.Fields(strings.ToLower(text))
	switch {
	case len(text) > maxBytes:
		return recurrence{}, fmt.Errorf("is longer than %d bytes", maxBytes)
	case strings.Contains(strings.ToLower(text), "tz="):
		return recurrence{}, errors.New("names a time zone: set timezone instead")
	case len(fields) > 0 && fields[0] == "@every":
		every, err := ParseDuration(strings.Join(fields[1:], ""))
		if err != nil || every < time.Second || every > maxInterval {
			return recurrence{}, errors.New("needs a span from 1s to 366d, as in @every 15m")
		}
		return recurrence{every: every}, nil
	case len(fields) == 5:
		weekdays := strings.Split(fields[4], ",")
		for i, weekday := range weekdays {
			if match := endsOnSeven.FindStringSubmatch(weekday); match != nil && match[1] != "" {
				weekdays[i] = match[1] + "-6,0"
			} else if match != nil {
				weekdays[i] = "0"
			}
		}
		fields[4] = strings.Join(weekdays, ",")
	case len(fields) != 1 || !strings.HasPrefix(fields[0], "@"):
		return recurrence{}, errNoCron
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return recurrence{}, misfit(fields)
	}
	calendar := parsed.(*cron.SpecSchedule)
	// The library would search for ever for a minute or an hour of an empty list.
	if calendar.Minute == 0 || calendar.Hour == 0 || calendar.Next(sampleStart).IsZero() {
		return recurrence{}, errors.New("never fires")
	}
	return recurrence{calendar: calendar}, nil
}

var errNoCron = errors.New("is not a cron expression: give five fields, as in 0 3 * * *, or @hourly, @daily, @weekly or @every 15m")

// misfit names the field that the library refused, whose own words are those of its parser.
func misfit(fields []string) error {
	takes := []string{"a minute from 0 to 59", "an hour from 0 to 23", "a day from 1 to 31", "a month from 1 to 12", "a weekday from 0 to 7"}
	if len(fields) != len(takes) {
		return errNoCron
	}
	for i, field := range fields {
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = field
		if _, err := cron.ParseStandard(strings.Join(alone, " ")); err != nil {
			return fmt.Errorf("has %.40q in place of %s, or a list, range or step of those", field, takes[i])
		}
	}
	return errNoCron
}

// next is the first firing after the given time. An interval counts from a fixed origin, so that
// restarts and replicas agree.
func (r recurrence) next(after time.Time) time.Time {
	if r.calendar == nil {
		return after.Truncate(r.every).Add(r.every)
	}
	const allHours = 1<<24 - 1
	return reach(after, r.calendar.Hour&allHours == allHours, r.calendar.Next)
}

// wallClock is what a clock in the time's zone shows, as a time in UTC, where no hour is skipped or repeated.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// reach is the first time from `at` on when the clock in its zone gets to the next wanted reading.
// A reading that the clock skips is reached as it jumps. One that it shows twice counts the first
// time only, unless repeats is set.
func reach(at time.Time, repeats bool, wanted func(wall time.Time) time.Time) time.Time {
	for shown := wallClock(at); ; {
		start, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(day) // ZoneBounds ends a leap year a day early.
		}
		if before := wallClock(start.Add(-1)); !repeats && !start.IsZero() && before.After(shown) {
			shown = before
		}
		wait := wanted(shown).Sub(wallClock(at))
		if found := at.Add(max(wait, 0)); end.IsZero() || found.Before(end) {
			return found
		}
		at, shown = end, wallClock(end.Add(-1))
		if setBack := wallClock(end).Add(-1); repeats && setBack.Before(shown) {
			shown = setBack
		}
	}
}
