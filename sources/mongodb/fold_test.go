package mongodb

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestKeysThatAreData(t *testing.T) {
	for _, key := range []string{
		"64b000000000000000000001", "abcdefabcdefabcdefabcdef", "f47ac10b-a8cc-4e7a-a5b7-0e0ab2c3d4f9", "someone@example.com", "someone@example_com",
		"2026-01-31", "2026-01-31T10:00:00Z", "31/01/2026", "31 Jan 2026", "Jan 31, 2026", "2026-W05", "7", "-1.5", "+1 (555) 010-0199", "tel:555-0100",
		"https://example.com/a", "www.example.com", "/home/ana/notes", "192.0.2.1", "2001:db8::ff", "order_100234", "123.456.789-09",
		"01ARZ3NDEKTSVXRRFFQGZGXFAV", "tok_1Nf3r7Fe5UtW", strings.Repeat("x", maxKeyBytes+1), "\xff",
	} {
		if !isData(key) {
			t.Errorf("%q passed for a name", key)
		}
	}
	for _, key := range []string{
		"_id", "address1", "sha256", "iso27001", "revenue_2024", "2fa", "x509Certificate", "base64EncodedSha256Hash", "@type", "$ref", "Full Name",
		"a.b", "金额", "p99", "utf8mb4", "e2e", "deadbeef", "og:title", "km/h", "pt-BR", "",
	} {
		if isData(key) {
			t.Errorf("%q passed for data", key)
		}
	}
}

// word is a distinct key that looks like a name.
func word(i int) string {
	return "k" + strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(i))
}

func words(first, count int, value func(i int) any) bson.M {
	document := bson.M{}
	for i := first; i < first+count; i++ {
		document[word(i)] = value(i)
	}
	return document
}

func outlineOf(t *testing.T, count int, document func(i int) bson.M) *sources.Table {
	found, table := &outline{typeOf: actualType, depth: maxDepth}, &sources.Table{}
	for i := range count {
		raw, err := bson.Marshal(document(i))
		testserver.Must(t, err)
		testserver.Must(t, found.add(raw, 1))
	}
	found.describe(table)
	return table
}

func TestMapsFold(t *testing.T) {
	number := func(int) any { return 1 }
	mixed := func(i int) any { return []any{1, "x", true}[i%3] }
	for name, c := range map[string]struct {
		count    int
		document func(int) bson.M
		want     string
	}{
		"rare keys":          {30, func(i int) bson.M { return bson.M{"by": bson.M{word(i): bson.M{"n": 1}, "admin": bson.M{"n": 1.5}}} }, "by.*.n double|int"},
		"few documents":      {3, func(i int) bson.M { return bson.M{"by": words(i*10, 10, number)} }, "by.* int"},
		"one large map":      {1, func(int) bson.M { return bson.M{"by": words(0, manyKeys, number)} }, "by.* int"},
		"mixed values":       {manyKeys, func(i int) bson.M { return bson.M{"by": words(i, 1, mixed)} }, "by.* bool|int|string"},
		"a map of maps":      {40, func(i int) bson.M { return bson.M{"by": bson.M{word(i): words(i, 1, number)}} }, "by.*.* int"},
		"beyond maxKeys":     {3, func(int) bson.M { return bson.M{"by": words(0, maxKeys+5, mixed)} }, "by.* bool|int|string"},
		"at the top level":   {maxKeys + 5, func(i int) bson.M { return bson.M{"_id": 1, word(i): 1} }, "* int, _id int not null"},
		"beside a real name": {1, func(int) bson.M { return bson.M{"by": bson.M{"2026": 1, "total": 1}} }, "by.* int, by.total int not null"},
	} {
		if got := sourcetest.Columns(outlineOf(t, c.count, c.document)); got != c.want {
			t.Errorf("%s: got %.200s", name, got)
		}
	}
	for name, document := range map[string]func(int) bson.M{
		"wide documents":   func(int) bson.M { return bson.M{"a": words(0, 60, number)} },
		"varying payloads": func(i int) bson.M { return bson.M{"a": words(i%30*2, 2, mixed)} },
		"a sparse top":     func(i int) bson.M { return words(i%60, 1, number) },
	} {
		if fields := outlineOf(t, 600, document).Fields; len(fields) != 60 {
			t.Errorf("%s: %d fields of 60 are left", name, len(fields))
		}
	}
}

func TestFieldsAreCapped(t *testing.T) {
	table := outlineOf(t, 1, func(int) bson.M {
		document := words(0, 60, func(int) any { return words(0, 100, func(int) any { return 1 }) })
		document["zone"] = 1
		return document
	})
	equal(t, []any{len(table.Fields), table.Sampled, table.Warning != "", table.FieldAt([]string{"zone"}) != nil}, []any{maxFields, true, true, true})
}

// BenchmarkGrowth reads 100,000 documents and 1,000,000, whose samples are 2,000 and 5,000. The
// goals are a time/sample-ratio of at most 1, and a memory-ratio near 1.
func BenchmarkGrowth(b *testing.B) {
	db := testserver.MongoDB(b).NewDatabase(b)
	sizes := []int{100_000, 1_000_000}
	for _, size := range sizes {
		fill(b, db, fmt.Sprint("c", size), size, func(i int) bson.M {
			return bson.M{"order": bson.D{
				{Key: "n", Value: i}, {Key: "state", Value: "open"}, {Key: word(i % 5), Value: true},
				{Key: "lines", Value: bson.A{bson.M{"qty": 1}, bson.M{"price": 1.5}}}, {Key: "tags", Value: bson.A{"a", "b"}},
			}}
		})
	}
	var seconds, bytes [2]float64
	for b.Loop() {
		for i, size := range sizes {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			began := time.Now()
			reader(db.Config).Select(b, sources.Selection{Names: []string{fmt.Sprint("c", size)}})
			seconds[i] += time.Since(began).Seconds()
			runtime.ReadMemStats(&after)
			bytes[i] += float64(after.TotalAlloc - before.TotalAlloc)
		}
	}
	b.ReportMetric(seconds[0]*1000/float64(b.N), "ms/100k")
	b.ReportMetric(seconds[1]*1000/float64(b.N), "ms/1M")
	b.ReportMetric(seconds[1]/seconds[0]/(5000.0/2000), "time/sample-ratio")
	b.ReportMetric(bytes[1]/bytes[0], "memory-ratio")
}
