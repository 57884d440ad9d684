package store_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

func TestACommitThatHangsIsGivenUpLikeAStatement(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t)
	proxy := testserver.NewProxy(t, database.Config.Address())
	s, err := store.OpenPostgres(t.Context(), strings.Replace(database.URL(), database.Config.Address(), fmt.Sprint("127.0.0.1:", proxy.Port), 1), storetest.Quiet)
	testserver.Must(t, err)
	defer s.Close()

	// This passes before the transaction's own minute does.
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
	defer cancel()
	err = s.Atomically(ctx, func(context.Context) error {
		proxy.Freeze()
		return nil
	})
	if !fault.Is(err, fault.Unavailable) || ctx.Err() != nil {
		t.Errorf("got %v, and the caller's context has %v", err, ctx.Err())
	}
	proxy.Restore()
	testserver.Must(t, s.Ping(t.Context()))
}
