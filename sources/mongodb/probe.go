package mongodb

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/schemagate/schemagate/sources"
)

// Probe gives each field an equal share of the budget, because proving one absent takes a full scan.
func (c *conn) Probe(ctx context.Context, table sources.TableID, fields []string) (map[string]bool, error) {
	verdicts := map[string]bool{}
	if isSystem(table.Name) || len(fields) == 0 {
		return verdicts, nil
	}
	ctx, cancel := withTimeToSpare(ctx)
	defer cancel()
	share := c.budget / time.Duration((len(fields)+sideBySide-1)/sideBySide)
	var mu sync.Mutex
	err := inParallel(ctx, len(fields), func(ctx context.Context, i int) error {
		ctx, cancel := context.WithTimeout(ctx, share)
		defer cancel()
		filters, exhaustive := filtersFor(fields[i])
		exists, err := c.anyMatch(ctx, table.Name, filters)
		if err == nil && (exists || exhaustive) {
			mu.Lock()
			defer mu.Unlock()
			verdicts[fields[i]] = exists
		}
		if err != nil && lostServer(err) {
			return err
		}
		return nil
	})
	return verdicts, err
}

// filtersFor matches the documents that have a field, as a path or as one top-level key. The name
// is never in a place where it could be taken for an operator.
func filtersFor(name string) (filters []bson.M, exhaustive bool) {
	if strings.ContainsRune(name, 0) || !utf8.ValidString(name) {
		return nil, true // BSON has no such key.
	}
	steps := strings.Split(name, ".")
	isPath := !strings.HasPrefix(name, "$") && !slices.Contains(steps, "")
	if isPath {
		filters = append(filters, bson.M{name: bson.M{"$exists": true}})
	}
	if !isPath || len(steps) > 1 {
		value := bson.M{"$getField": bson.M{"$literal": name}}
		filters = append(filters, bson.M{"$expr": bson.M{"$ne": bson.A{bson.M{"$type": value}, "missing"}}})
	}
	return filters, (isPath || len(steps) == 1) && !slices.Contains(steps, sources.AnyKey)
}

// anyMatch asks for a count, so that no document leaves the server.
func (c *conn) anyMatch(ctx context.Context, collection string, filters []bson.M) (found bool, err error) {
	for i := 0; i < len(filters) && !found && err == nil; i++ {
		pipeline := bson.A{bson.M{"$match": filters[i]}, bson.M{"$limit": 1}, bson.M{"$count": "found"}}
		err = c.aggregate(ctx, collection, pipeline, func(bson.Raw) error {
			found = true
			return nil
		})
	}
	return found, err
}
