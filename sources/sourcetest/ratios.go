package sourcetest

import (
	"slices"
	"testing"
	"time"
)

// ReportRatios times a baseline and each contender in turn, so that a busy machine slows them
// alike, and reports the baseline's median time and each contender's as a multiple of it.
func ReportRatios(b *testing.B, baseline func(), contenders map[string]func()) {
	var baselines []time.Duration
	times := map[string][]time.Duration{}
	timed := func(run func()) time.Duration {
		began := time.Now()
		run()
		return time.Since(began)
	}
	for b.Loop() {
		baselines = append(baselines, timed(baseline))
		for name, run := range contenders {
			times[name] = append(times[name], timed(run))
		}
	}
	median := func(list []time.Duration) float64 {
		slices.Sort(list)
		return list[len(list)/2].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(baselines)*1000, "plain-ms")
	for name, list := range times {
		b.ReportMetric(median(list)/median(baselines), name+"/plain")
	}
}
