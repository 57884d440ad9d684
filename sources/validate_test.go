package sources_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func verdicts(issues []sources.Issue) string {
	var lines []string
	for _, issue := range issues {
		line := fmt.Sprint(issue.Code, " ", strings.TrimRight(issue.Source+"/"+issue.Table+"/"+issue.Field, "/"))
		if issue.Limit > 0 {
			line += fmt.Sprint(" ", issue.Actual, ">", issue.Limit)
		}
		if len(issue.Suggestions) > 0 {
			line += fmt.Sprint(" ", issue.Suggestions)
		}
		if !issue.Certain {
			line += " uncertain"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func validated(t testing.TB, engine *sources.Engine, mapping sources.Mapping, named map[string]sources.Source, policy sources.CachePolicy) string {
	t.Helper()
	issues, err := engine.Validate(t.Context(), mapping, named, policy)
	testserver.Must(t, err)
	return verdicts(issues)
}

// mappingOfSize names sources s0…, tables t0… and fields f0….
func mappingOfSize(sourceCount, tableCount, fieldCount int) sources.Mapping {
	mapping := sources.Mapping{}
	for s := range sourceCount {
		tables := map[string][]string{}
		for t := range tableCount {
			for f := range fieldCount {
				tables[fmt.Sprint("t", t)] = append(tables[fmt.Sprint("t", t)], fmt.Sprint("f", f))
			}
		}
		mapping[fmt.Sprint("s", s)] = tables
	}
	return mapping
}

func TestValidateReportsEveryProblem(t *testing.T) {
	driver := serving("users: id, email", "orders: id", "accounting/invoices: total")
	named := map[string]sources.Source{"shop": driver.source("shop"), "legacy": driver.source("down")}
	mapping := sources.Mapping{
		"shop":   {"public.USERS": {"ID", "emial", "emial", "phone"}, "orders": {"*"}, "invoices": {"total"}, "accounting.invoices": nil},
		"legacy": {"users": {"id"}},
		"shpo":   {"users": {"id"}},
	}
	for _, policy := range []sources.CachePolicy{sources.Live, sources.Cached} {
		same(t, validated(t, driver.engine(t, sources.Options{}), mapping, named, policy), `DATA_SOURCE_DOWN legacy uncertain
TABLE_NOT_FOUND shop/invoices [accounting.invoices]
FIELD_NOT_FOUND shop/public.USERS/emial [email]
FIELD_NOT_FOUND shop/public.USERS/phone
DATA_SOURCE_NOT_FOUND shpo [shop]`)
	}
}

func TestOnlyLiveValidationLooksBeyondASample(t *testing.T) {
	driver := serving("events: person>name")
	driver.dialect = sources.MongoDB
	driver.adjust = func(s *sources.Structure) (*sources.Structure, error) {
		s.Tables[0].Sampled = true
		return s, nil
	}
	engine, named := driver.engine(t, sources.Options{}), map[string]sources.Source{"m": driver.source("shop")}
	mapping := sources.Mapping{"m": {"events": {"person", " rare", "absent", "persn"}}}
	same(t, validated(t, engine, mapping, named, sources.Live), "FIELD_NOT_FOUND m/events/absent\nFIELD_NOT_FOUND m/events/persn [person] uncertain")
	same(t, strings.Count(validated(t, engine, mapping, named, sources.Cached), "uncertain"), 3)
}

func TestMappingShapeAndLimits(t *testing.T) {
	for want, mapping := range map[string]sources.Mapping{
		"":                            mappingOfSize(10, 20, 50),
		"LIMIT_EXCEEDED  11>10":       mappingOfSize(11, 1, 1),
		"LIMIT_EXCEEDED s0 21>20":     mappingOfSize(1, 21, 1),
		"LIMIT_EXCEEDED s0/t0 51>50":  mappingOfSize(1, 1, 51),
		"INVALID_MAPPING ":            {},
		"INVALID_MAPPING no tables":   {"no tables": {}},
		"INVALID_MAPPING blank table": {"blank table": {" ": nil}},
		"INVALID_MAPPING s/long":      {"s": {"long": {strings.Repeat("x", sources.MaxNameBytes+1)}}},
	} {
		same(t, verdicts(mapping.Check()), want)
	}
	for text, problems := range map[string]int{`{"s": {"t": ["f"], "u": []}}`: 0, `[]`: 1, `null`: 1, `{"a": [], "b": {"t": "f", "u": ["f", 1], "v": null}}`: 4} {
		var decoded any
		testserver.Must(t, json.Unmarshal([]byte(text), &decoded))
		_, issues := sources.ParseMapping(decoded)
		same(t, len(issues), problems)
	}
}

// BenchmarkCachedValidation validates 20 tables of 20 fields against catalogs of 100 tables and of
// 10,000. The goal is a ratio of 1.
func BenchmarkCachedValidation(b *testing.B) {
	mapping := mappingOfSize(1, 20, 20)
	fields := strings.Join(mapping["s0"]["t0"], ", ")
	for _, layout := range []string{"memory", "valkey"} {
		b.Run(layout, func(b *testing.B) {
			url := ""
			if layout == "valkey" {
				url = testserver.StartValkey(b).URL()
			}
			var validate [2]func()
			for i, size := range []int{100, 10_000} {
				tables := make([]string, size)
				for t := range tables {
					tables[t] = fmt.Sprint("t", t, ": ", fields)
				}
				driver := serving(tables...)
				engine := driver.engine(b, sources.Options{Cache: newCache(b, url)})
				named := map[string]sources.Source{"s0": driver.source(fmt.Sprint("db", size))}
				validate[i] = func() {
					if got := validated(b, engine, mapping, named, sources.Cached); got != "" || driver.opened.Load() != 1 {
						b.Fatal(got, driver.opened.Load())
					}
				}
				validate[i]()
			}
			var took [2]time.Duration
			for b.Loop() {
				for i := range validate {
					began := time.Now()
					validate[i]()
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1].Microseconds())/float64(b.N), "µs/10k-tables")
			b.ReportMetric(float64(took[1])/float64(took[0]), "10k/100-ratio")
		})
	}
}
