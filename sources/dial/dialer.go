// Package dial is the one way out to the network: TCP only, to allowed addresses only.
package dial

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
)

// ReadLimit is how many bytes one Dialer's sockets may receive in all.
const ReadLimit = 512 << 20

var errExhausted = errors.New("the source sent too much")

// Dialer opens the sockets of one session and closes them all at its end, which frees even a
// driver that ignores its context or leaks a socket after a failed login.
type Dialer struct {
	dialer   *net.Dialer
	received atomic.Int64

	mu      sync.Mutex
	sockets []net.Conn
	lastErr error
	closed  bool
}

// New returns a Dialer that must be closed.
func New(policy Policy) *Dialer { return &Dialer{dialer: policy.NetDialer()} }

// DialContext opens a socket whose reads count towards ReadLimit.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := d.DialBare(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &meteredConn{Conn: socket, received: &d.received}, nil
}

// DialBare opens a *net.TCPConn, for a driver that needs one. Its reads are not counted.
func (d *Dialer) DialBare(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := d.dialer.DialContext(ctx, network, address)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastErr = err
	if err != nil {
		return nil, err
	}
	if d.closed {
		_ = socket.Close()
		return nil, net.ErrClosed
	}
	d.sockets = append(d.sockets, socket)
	return socket, nil
}

// Err is the error of the latest dial, for drivers that hide it.
func (d *Dialer) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lastErr
}

// Exhausted reports whether more than ReadLimit was received.
func (d *Dialer) Exhausted() bool { return d.received.Load() > ReadLimit }

// Close closes every socket, and refuses further dials.
func (d *Dialer) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, socket := range d.sockets {
		_ = socket.Close()
	}
	d.sockets, d.closed = nil, true
}

type meteredConn struct {
	net.Conn
	received *atomic.Int64
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.received.Add(int64(n)) > ReadLimit {
		return 0, errExhausted
	}
	return n, err
}
