package postgres

import "context"

var fingerprintsSQL = load("visible", "fingerprints")

// Fingerprints sums up which transactions wrote the catalog rows of each schema, without reading
// what they wrote. It may change when nothing that matters has, as after a TRUNCATE or a restart.
func (c *conn) Fingerprints(ctx context.Context) (map[string]string, error) {
	var readEpoch []statement
	var epoch string
	fingerprints := map[string]string{}
	err := c.begin(ctx, epochStatement(&readEpoch, &epoch), statement{sql: fingerprintsSQL, each: func(r row) { fingerprints[r.text(0)] = r.text(1) }})
	if err != nil {
		return nil, err
	}
	if err := c.send(ctx, append(readEpoch, end)...); err != nil {
		return nil, err
	}
	for namespace := range fingerprints {
		fingerprints[namespace] += "@" + epoch
	}
	return fingerprints, nil
}
