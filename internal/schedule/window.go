package schedule

import (
	"regexp"
	"strconv"
	"time"
)

// window is the same hours of each day. The zero value is all day.
type window struct{ opens, length time.Duration }

var windowPattern = regexp.MustCompile(`^\s*([01]?\d|2[0-3]):([0-5]\d)\s*[-–—]\s*([01]?\d|2[0-4]):([0-5]\d)\s*$`)

func parseWindow(text string) (window, error) {
	if text == "" {
		return window{}, nil
	}
	clock := func(hours, minutes string) time.Duration {
		h, _ := strconv.Atoi(hours)
		m, _ := strconv.Atoi(minutes)
		return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
	}
	match := windowPattern.FindStringSubmatch(text)
	if match == nil || clock(match[3], match[4]) > day {
		return window{}, keyError("window", "%.40q is not a range of hours such as 01:00-05:00 or 22:00-04:00", text)
	}
	opens, closes := clock(match[1], match[2]), clock(match[3], match[4])
	if opens == closes {
		return window{}, keyError("window", "%q closes as it opens; leave it out to allow any hour", text)
	}
	return window{opens, (closes - opens + day) % day}, nil
}

// shut returns the stretch between two openings that the time falls in, if it does.
func (w window) shut(at time.Time) (since, until time.Time, shut bool) {
	if w.length == 0 {
		return since, until, false
	}
	when := func(wall time.Time) time.Time {
		return reach(wall.Add(-day).In(at.Location()), false, func(time.Time) time.Time { return wall })
	}
	for wall := wallClock(at).Truncate(day).Add(w.opens - 2*day); ; wall = wall.Add(day) {
		opens, closes := when(wall), when(wall.Add(w.length))
		if opens.After(at) {
			return since, opens, true
		}
		if closes.Equal(opens) {
			closes = opens.Add(w.length) // The clock skipped the whole window.
		}
		if at.Before(closes) {
			return since, until, false
		}
		since = closes
	}
}
