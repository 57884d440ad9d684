package cli

import (
	"encoding/json"
	"testing"
)

func FuzzMappingFile(f *testing.F) {
	for _, text := range []string{
		`{"shop": {"orders": ["id", "total"]}}`,
		"\ufeffjob:\r\n  mappedFields:\r\n    shop:\r\n      orders: [007, true]\r\n      users:\r\n",
		"shop: &a\n  orders: *a\n  <<: *a\n---\n",
		"? [a]\n: !!map {b: !!seq [c]}",
		"0:\n 0: ! ",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		mapping, err := parseMappingFile(content)
		if err != nil {
			return
		}
		if _, err := json.Marshal(mapping); err != nil {
			t.Errorf("it cannot be sent: %v", err)
		}
		for _, tables := range mapping {
			for table, fields := range tables {
				if fields == nil {
					t.Errorf("the fields of %q would be sent as null", table)
				}
			}
		}
	})
}
