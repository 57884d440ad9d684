package schedule_test

import (
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/schedule"
)

func FuzzDuration(f *testing.F) {
	for _, text := range []string{"90s", "1d12h", "24h", "0", "-1h", "65535d2562047h", "1.5h", "d", "124h0m0.5s"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, err := schedule.ParseDuration(text)
		if err != nil {
			return
		}
		written := schedule.FormatDuration(span)
		if again, err := schedule.ParseDuration(written); span < 0 || err != nil || again != span {
			t.Errorf("%q is %s, is written as %q, and reads back as %s, %v", text, span, written, again, err)
		}
	})
}

func FuzzPlan(f *testing.F) {
	f.Add("0 3 * * *", "Europe/Lisbon", "01:00-05:00", uint32(1774746000))
	f.Add("*/7 1-2 29 2 5-7", "Australia/Lord_Howe", "22:00-04:00", uint32(1800000000))
	f.Add("@every 1d12h", "", "00:00-24:00", uint32(0))
	f.Add("@weekly", "Pacific/Apia", "", uint32(1325100000))
	f.Fuzz(func(t *testing.T, cron, zone, window string, seconds uint32) {
		plan, now := &schedule.Plan{Schedule: cron, Timezone: zone, Window: window}, time.Unix(int64(seconds/2), 0)
		if cron == "" || plan.Check() != nil {
			return
		}
		if next := plan.NextFor("source", now); !next.After(now) || !plan.Allowed(next).Equal(next) {
			t.Errorf("%+v: after %s, it runs at %s", plan, now, next)
		}
		if plan.EffectiveMaxAge() <= 0 || plan.Accounts().Check() != nil {
			t.Errorf("%+v: maxAge is %s, and the accounts' plan %+v", plan, plan.EffectiveMaxAge(), plan.Accounts())
		}
	})
}
