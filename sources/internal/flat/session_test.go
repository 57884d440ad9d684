package flat

import (
	"context"
	"database/sql/driver"
	"testing"
	"testing/synctest"
)

// panicking is a connector, and its connection.
type panicking struct {
	driver.Conn
	driver.Connector
}

func (p panicking) Connect(context.Context) (driver.Conn, error) { return p, nil }
func (panicking) Close() error                                   { return nil }

func (panicking) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	panic("unexpected bytes")
}

func TestASessionClosesAfterItsDriverPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
		session, err := Connect(t.Context(), panicking{})
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			if recovered, err := recover(), session.Close(t.Context()); recovered == nil || err != nil {
				t.Error(recovered, err)
			}
		}()
		_, _ = session.Strings(t.Context(), "select 1")
	})
}
