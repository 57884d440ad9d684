package identity

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
)

const (
	year  = `(?:19|20)\d\d`
	month = `(?:0[1-9]|1[0-2])`
	day   = `(?:0[1-9]|[12]\d|3[01])`
)

var (
	// moment is a month, a day or a time of day, as in 2026-03, 20260301 and 2026-03-01T07:00:00Z.
	moment = regexp.MustCompile(`^(?:` + year + `-` + month + `|` + year + `[-_]?` + month + `[-_]?` + day + `(?:[-_T ]?\d\d(?:[-+:.\dZ]|%3A|%2B)*)?)$`)
	// momentInFolders is 2026/03 and any days, hours and minutes below it.
	momentInFolders = regexp.MustCompile(`(^|/)` + year + `/` + month + `(?:/\d\d){0,3}(/|$)`)
	timeKey         = regexp.MustCompile(`(?i)(?:^|_)(?:year|quarter|month|week|day|date|hour|minute|time|timestamp|dt|ds|ts|hr|hh)$`)
	partition       = regexp.MustCompile(`^(?:\*|[\pL_][\pL\d_]*=[^=]*)$`)
	// dataFile is one of the files that make up a partition.
	dataFile = regexp.MustCompile(`^(?:part-|\*|\d+_\d+)|^(?:data[\w-]*|\d+)\.\w`)
)

// Undated puts a star for each date and time in a path, so that all runs of a job have one output.
func Undated(dataset asset.DatasetID) asset.DatasetID {
	if !strings.ContainsAny(dataset.Name, "/=") || DialectOf(dataset) != "" {
		return dataset
	}
	if !strings.Contains(dataset.Name, "=") && !strings.Contains(dataset.Name, "20") && !strings.Contains(dataset.Name, "19") {
		return dataset
	}
	folders := strings.Split(momentInFolders.ReplaceAllString(dataset.Name, "$1*$2"), "/")
	for i, folder := range folders {
		key, value, keyed := strings.Cut(folder, "=")
		switch {
		case keyed && partition.MatchString(folder) && (timeKey.MatchString(key) || moment.MatchString(value)):
			folders[i] = key + "=*"
		case moment.MatchString(folder):
			folders[i] = "*"
		}
	}
	dataset.Name = strings.Join(folders, "/")
	return dataset
}

// withoutPartitions is the dataset that a path is a part of. Partitions further up stay, since
// env=prod/orders is neither env=test/orders nor env=prod/users.
func withoutPartitions(dataset asset.DatasetID) asset.DatasetID {
	if !strings.ContainsAny(dataset.Name, "/=") {
		return dataset
	}
	dataset = Undated(dataset)
	name := strings.TrimRight(dataset.Name, "/")
	if strings.ContainsAny(name, "*=") {
		folders := strings.Split(name, "/")
		end := len(folders)
		if end > 1 && dataFile.MatchString(folders[end-1]) && partition.MatchString(folders[end-2]) {
			end--
		}
		for end > 0 && partition.MatchString(folders[end-1]) {
			end--
		}
		name = strings.Join(folders[:end], "/")
	}
	dataset.Name = cmp.Or(name, "/")
	return dataset
}

// IsPartition reports a name that stands for only a part of its dataset.
func IsPartition(dataset asset.DatasetID) bool {
	return strings.TrimRight(Parse(dataset).Dataset.Name, "/") != strings.TrimRight(dataset.Name, "/")
}
