package cache

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/schemagate/schemagate/sources"
)

// A body is a zstd stream of gob values: the structure without its tables, then each table. Nothing
// holds the whole text at once, and no coder outlives its call, since each takes megabytes.
const window = 256 << 10

func encode(structure sources.Structure) ([]byte, error) {
	var body bytes.Buffer
	compressor, err := zstd.NewWriter(&body,
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return nil, err
	}
	tables := structure.Tables
	structure.Tables = nil
	encoder := gob.NewEncoder(compressor)
	err = encoder.Encode(structure)
	for i := 0; err == nil && i < len(tables); i++ {
		err = encoder.Encode(&tables[i])
	}
	err = errors.Join(err, compressor.Close())
	return body.Bytes(), err
}

func decode(body string) (structure sources.Structure, err error) {
	decompressor, err := zstd.NewReader(strings.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return structure, err
	}
	defer decompressor.Close()
	decoder := gob.NewDecoder(decompressor)
	if err := decoder.Decode(&structure); err != nil {
		return structure, err
	}
	for len(structure.Tables) <= sources.MaxTables {
		var table sources.Table
		if err := decoder.Decode(&table); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return structure, err
		}
		structure.Tables = append(structure.Tables, table)
	}
	return structure, structure.CheckSize()
}
