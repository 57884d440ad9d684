package resolvers

import (
	"encoding/base64"
	"sort"
	"strconv"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/fault"
)

const (
	maxPage      = 1000
	maxTablePage = 10_000
)

var errBadCursor = fault.New(fault.BadUserInput, "after is not a cursor that this list gave out")

func checkCount(argument string, count, limit int) error {
	switch {
	case count < 0:
		return fault.New(fault.BadUserInput, "%s cannot be negative", argument)
	case count > limit:
		return fault.New(fault.LimitExceeded, "%s is %d; the limit is %d", argument, count, limit)
	}
	return nil
}

// firstOf calls list only for a count from 1 to maxPage, since stores take 0 for "all".
func firstOf[T any](first int, list func() ([]T, error)) ([]T, error) {
	if err := checkCount("first", first, maxPage); err != nil || first == 0 {
		return nil, err
	}
	items, err := list()
	return items[:min(len(items), first)], err
}

func pageInfo(more bool, count int, lastKey func() string) *graph.PageInfo {
	info := &graph.PageInfo{HasNextPage: more}
	if count > 0 {
		info.EndCursor = new(base64.RawURLEncoding.EncodeToString([]byte(lastKey())))
	}
	return info
}

func decodeCursor(after *string) (string, error) {
	key, err := base64.RawURLEncoding.DecodeString(valueOr(after, ""))
	if err != nil {
		return "", errBadCursor
	}
	return string(key), nil
}

// decodeNumber is for cursors that are a position. It returns 0 for none.
func decodeNumber(after *string) (int, error) {
	key, err := decodeCursor(after)
	if err != nil || key == "" {
		return 0, err
	}
	number, err := strconv.ParseUint(key, 10, 31)
	if err != nil {
		return 0, errBadCursor
	}
	return int(number), nil
}

// pageOf cuts a page from items sorted by key. The cursor is the last key, so that a list which
// changes between two pages neither repeats nor skips an item.
func pageOf[T any](items []T, key func(T) string, first, limit int, after *string) ([]T, *graph.PageInfo, error) {
	if err := checkCount("first", first, limit); err != nil {
		return nil, nil, err
	}
	last, err := decodeCursor(after)
	if err != nil {
		return nil, nil, err
	}
	rest := items[sort.Search(len(items), func(i int) bool { return key(items[i]) > last }):]
	page := rest[:min(first, len(rest))]
	return page, pageInfo(len(rest) > first, len(page), func() string { return key(page[len(page)-1]) }), nil
}
