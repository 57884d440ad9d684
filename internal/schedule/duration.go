package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration is time.ParseDuration with days: 90s, 15m, 24h, 7d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	rest, total := strings.TrimSpace(text), time.Duration(0)
	if count, after, found := strings.Cut(rest, "d"); found {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			rest, total = "0s"+after, time.Duration(days)*day
		}
	}
	span, err := time.ParseDuration(rest)
	if err != nil || span < 0 || total+span < 0 {
		return 0, fmt.Errorf("%.40q is not a span such as 90s, 15m, 24h or 7d", text)
	}
	return total + span, nil
}

// FormatDuration writes a span in the largest unit that it is a whole number of.
func FormatDuration(span time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}} {
		if span > 0 && span%unit.size == 0 && span != day {
			return strconv.FormatInt(int64(span/unit.size), 10) + unit.name
		}
	}
	return strings.Replace(span.String(), "24h0m0s", "24h", 1)
}
