package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/maypok86/otter/v2"

	"github.com/schemagate/schemagate/sources"
)

// Layer is one step of a connection's stored history: the whole structure, or the tables that differ
// from the layer before. Storage thus grows with what changed, and not with the number of reads.
type Layer struct {
	Whole bool
	// Body is gzipped JSON: a layerHeader, then each table.
	Body []byte
}

type layerHeader struct {
	Rules   sources.NameRules `json:"rules"`
	Epoch   string            `json:"epoch,omitempty"`
	Notices []string          `json:"notices,omitempty"`
	Removed []sources.TableID `json:"removed,omitempty"`
}

// encodeLayer takes a nil earlier snapshot for a whole layer.
func encodeLayer(earlier, snapshot *sources.Snapshot) (Layer, error) {
	structure := snapshot.Structure()
	header := layerHeader{Rules: structure.Rules, Epoch: structure.Epoch, Notices: structure.Notices}
	// A table that has become a partition is no longer one of the snapshot's own.
	listed := func(s *sources.Snapshot, id sources.TableID) bool {
		return s.TableAt(id) != nil && s.TableAt(id).Parent() == nil
	}
	if earlier != nil {
		structure.Tables = slices.DeleteFunc(structure.Tables, func(t sources.Table) bool {
			return listed(earlier, t.TableID) && earlier.TableAt(t.TableID).SameContent(&t)
		})
		for _, table := range earlier.Tables() {
			if !listed(snapshot, table.TableID) {
				header.Removed = append(header.Removed, table.TableID)
			}
		}
	}
	var body bytes.Buffer
	compressor := gzip.NewWriter(&body)
	encoder := json.NewEncoder(compressor)
	err := encoder.Encode(header)
	for i := 0; err == nil && i < len(structure.Tables); i++ {
		err = encoder.Encode(&structure.Tables[i])
	}
	if err == nil {
		err = compressor.Close()
	}
	return Layer{Whole: earlier == nil, Body: body.Bytes()}, err
}

func decodeLayers(layers []Layer) (*sources.Snapshot, error) {
	var header layerHeader
	tables := map[sources.TableID]sources.Table{}
	// Types and column names repeat across a catalog, and one copy of each halves its memory.
	texts := map[string]string{}
	share := func(text *string) {
		if known, ok := texts[*text]; ok {
			*text = known
		} else {
			texts[*text] = *text
		}
	}
	for _, layer := range layers {
		body, err := gzip.NewReader(bytes.NewReader(layer.Body))
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(body)
		header = layerHeader{}
		if err := decoder.Decode(&header); err != nil {
			return nil, err
		}
		for _, id := range header.Removed {
			delete(tables, id)
		}
		var scratch []sources.Field
		for decoder.More() {
			clear(scratch)
			table := sources.Table{Fields: scratch[:0]}
			if err := decoder.Decode(&table); err != nil {
				return nil, err
			}
			scratch, table.Fields = table.Fields, slices.Clone(table.Fields)
			for i := range table.Fields {
				share(&table.Fields[i].Name)
				share(&table.Fields[i].Type)
			}
			tables[table.TableID] = table
		}
	}
	structure := sources.Structure{Rules: header.Rules, Epoch: header.Epoch, Notices: header.Notices, Tables: slices.Collect(maps.Values(tables))}
	return sources.NewSnapshot(structure, time.Time{}), nil
}

type layerKey struct {
	connectionID string
	layer        int64
}

func (s *Service) loadLayer(ctx context.Context, connection *Connection, layer int64, capturedAt time.Time) (*Snapshot, error) {
	// Others may be waiting for the same load, so it outlives a caller who gives up.
	load := func(ctx context.Context, _ layerKey) (*sources.Snapshot, error) {
		layers, err := s.store.Layers(context.WithoutCancel(ctx), connection, layer)
		if err != nil {
			return nil, err
		}
		if len(layers) == 0 {
			return nil, NothingRecorded(connection) // It was deleted a moment ago.
		}
		snapshot, err := decodeLayers(layers)
		if err != nil {
			return nil, fmt.Errorf("decoding layer %d of connection %s: %w", layer, connection.ID, err)
		}
		return snapshot, nil
	}
	snapshot, err := s.snapshots.Get(ctx, layerKey{connection.ID, layer}, otter.LoaderFunc[layerKey, *sources.Snapshot](load))
	if err != nil {
		return nil, err
	}
	return &Snapshot{Snapshot: snapshot.At(capturedAt), Connection: connection, Origin: FromStore}, nil
}

// Latest is the connection's last recorded structure, or nil. Its CapturedAt is when a read last
// confirmed it. For one Head.Layer it is always the same tables.
func (s *Service) Latest(ctx context.Context, connection *Connection) (*Snapshot, error) {
	if connection.Head.Layer == 0 {
		return nil, nil
	}
	return s.loadLayer(ctx, connection, connection.Head.Layer, connection.Head.CheckedAt)
}
