package dbt_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

// generated has models of 20 columns that each join two earlier ones, and two tests for each. Its nodes
// have the unused keys that dbt 1.11 writes.
func generated(models int) *draft {
	d, random := newDraft(), rand.New(rand.NewPCG(1, 2))
	names, typed, documented := []string{}, []string{"id bigint"}, object{}
	var items []string
	for i := range 19 {
		name := fmt.Sprint("measure_", i)
		typed, items = append(typed, name+" numeric"), append(items, [...]string{
			"orders.%[1]s", "coalesce(orders.%[1]s, payments.%[1]s, 0) as %[1]s", "payments.%[1]s", "case when orders.%[1]s > 0 then payments.%[1]s end as %[1]s",
		}[i%4])
		items[i] = fmt.Sprintf(items[i], name)
		if i < 10 {
			documented[name] = object{"name": name, "description": "The amount that was paid, in cents", "meta": object{}, "data_type": nil, "constraints": []any{}, "quote": nil, "tags": []any{}}
		}
	}
	for i := range 100 {
		names = append(names, fmt.Sprint("source_", i))
		d.source(names[i], typed...)
	}
	for i := range models {
		name := fmt.Sprint("model_", i)
		d.model(name, fmt.Sprintf("with orders as (\n    select * from {%s}\n),\npayments as (\n    select * from {%s}\n),\nfinal as (\n    select\n        orders.id,\n        %s\n"+
			"    from orders\n    left join payments on payments.id = orders.id\n    where orders.measure_0 is not null\n)\nselect * from final",
			names[random.IntN(len(names))], names[random.IntN(len(names))], strings.Join(items, ",\n        ")),
			"description", "One row for each order, with its payments", "columns", documented)
		d.add("test", "unique_"+name, "raw_code", "select id as unique_field, count(*) as n_records from {"+name+"} where id is not null group by id having count(*) > 1")
		d.add("test", "not_null_"+name, "raw_code", "select id from {"+name+"} where id is null")
		d.columns[name], names = typed, append(names, name)
	}
	for name := range d.nodes {
		d.set(name, "checksum", object{"name": "sha256", "checksum": strings.Repeat("0", 64)}, "fqn", []string{"shop", name}, "path", name+".sql",
			"compiled_path", "target/compiled/shop/models/"+name+".sql", "docs", object{"show": true, "node_color": nil}, "created_at", 1.7987156930095417e9)
		for key := range strings.FieldsSeq("alias schema database group incremental_strategy batch_size begin full_refresh unique_key event_time concurrent_batches freshness") {
			d.set(name, "config."+key, nil)
		}
		for key := range strings.FieldsSeq("meta persist_docs quoting column_types grants") {
			d.set(name, "config."+key, object{})
		}
	}
	return d
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// processorTime is what a process has used so far, or 0 outside Linux.
func processorTime(pid int) time.Duration {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system time.Duration
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return (user + system) * 10 * time.Millisecond
}

// BenchmarkImport runs the real binary. The goals are 5 for x-decode, and 500 MB. On a busy machine, go by x-decode-cpu.
func BenchmarkImport(b *testing.B) {
	folder := generated(5000).folder(b)
	var decoding, importing, asking, checking, decodingCPU, importingCPU time.Duration
	timed := func(total *time.Duration, work func()) {
		began := time.Now()
		work()
		*total += time.Since(began)
	}
	for b.Loop() {
		runtime.GC() // Or decoding pays for the garbage of what came before.
		decodingCPU -= processorTime(os.Getpid())
		timed(&decoding, func() {
			for _, file := range []string{"manifest.json", "catalog.json"} {
				content, err := os.ReadFile(filepath.Join(folder, file))
				must(b, err)
				must(b, json.Unmarshal(content, new(any)))
			}
		})
		decodingCPU += processorTime(os.Getpid())
		server := gatewaytest.Serve(b)
		n := &tenant{Client: server.NewTenant("acme"), namespace: warehouse}
		run := func(args ...string) (used time.Duration) {
			command, before := n.Command(args...), processorTime(server.PID())
			if outcome := gatewaytest.Exec(command); outcome.Code != 0 || strings.Contains(outcome.Stdout, "inexact") {
				b.Fatalf("%+v", outcome)
			}
			return command.ProcessState.UserTime() + command.ProcessState.SystemTime() + processorTime(server.PID()) - before
		}
		reportPeak := func(unit string) {
			if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID())); err == nil {
				kilobytes, _ := strconv.ParseFloat(string(peakMemory.FindSubmatch(status)[1]), 64)
				b.ReportMetric(kilobytes/1000, unit)
			}
		}
		timed(&importing, func() { importingCPU += run("import", "dbt", folder, "--namespace", warehouse) })
		timed(&asking, func() { n.parents("dw.marts.model_4999", "id") })
		reportPeak("server-MB")
		timed(&checking, func() { run("check", "--dbt", folder) })
		reportPeak("check-MB")
	}
	b.ReportMetric(float64(importing)/float64(decoding), "x-decode")
	b.ReportMetric(float64(importingCPU)/float64(decodingCPU), "x-decode-cpu")
	for unit, total := range map[string]time.Duration{
		"decode-s": decoding, "decode-cpu-s": decodingCPU, "import-s": importing, "import-cpu-s": importingCPU, "first-answer-s": asking, "check-s": checking,
	} {
		b.ReportMetric(total.Seconds()/float64(b.N), unit)
	}
}
