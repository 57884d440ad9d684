// Package dial is the one way out to the network: TCP to allowed addresses, unless the caller names a Unix socket.
package dial

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
)

// ReadLimit is how many bytes one Dialer's sockets may receive in all.
const ReadLimit = 512 << 20

var errExhausted = errors.New("the source sent too much")

// Dialer opens the sockets of one session and closes them all at its end, which frees even a
// driver that ignores its context or leaks a socket after a failed login.
type Dialer struct {
	// Afford, if set before the first dial, is told of the bytes received. Its error fails the read.
	Afford func(bytes int) error

	policy   Policy
	dialer   *net.Dialer
	unixPath string
	received atomic.Int64
	refusal  atomic.Pointer[error]
	hungUp   atomic.Bool
	// lifetime ends at Close.
	lifetime context.Context
	end      context.CancelFunc

	mu      sync.Mutex
	sockets []net.Conn
	lastErr error
}

// New returns a Dialer that must be closed.
func New(policy Policy) *Dialer {
	lifetime, end := context.WithCancel(context.Background())
	return &Dialer{policy: policy, dialer: policy.NetDialer(), lifetime: lifetime, end: end}
}

// Redirect, called before the first dial, sends every dial to a Unix socket, or fails it under a restricted
// policy. It is for a path that this machine's user has typed: no stored setting may lead here.
func (d *Dialer) Redirect(unixPath string) { d.unixPath = unixPath }

func (d *Dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	switch {
	case d.unixPath == "":
		return d.dialer.DialContext(ctx, network, address)
	case d.policy.Restricted():
		return nil, ErrNotAllowed
	}
	return new(net.Dialer).DialContext(ctx, "unix", d.unixPath)
}

// DialContext opens a socket whose reads count towards ReadLimit.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if d.lifetime.Err() != nil {
		return nil, net.ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.lifetime, cancel)()
	socket, err := d.dial(ctx, network, address)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastErr = err
	if err != nil {
		return nil, err
	}
	if d.lifetime.Err() != nil {
		_ = socket.Close()
		return nil, net.ErrClosed
	}
	d.sockets = append(d.sockets, socket)
	return &meteredConn{Conn: socket, dialer: d}, nil
}

// Err is the error of the latest dial, for drivers that hide it.
func (d *Dialer) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lastErr
}

// HungUp reports whether the other side closed a socket in place of an answer, which drivers may hide.
func (d *Dialer) HungUp() bool { return d.hungUp.Load() }

// Exhausted reports whether more than ReadLimit was received.
func (d *Dialer) Exhausted() bool { return d.received.Load() > ReadLimit }

// Refusal is the first error of Afford, or nil.
func (d *Dialer) Refusal() error {
	if err := d.refusal.Load(); err != nil {
		return *err
	}
	return nil
}

// Close closes every socket, ends the dials under way and refuses further ones.
func (d *Dialer) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, socket := range d.sockets {
		_ = socket.Close()
	}
	d.sockets = nil
	d.end()
}

type meteredConn struct {
	net.Conn
	dialer *Dialer
	// answered is whether anything was received since the last write.
	answered atomic.Bool
}

func (c *meteredConn) Write(p []byte) (int, error) {
	c.answered.Store(false)
	return c.Conn.Write(p)
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	d := c.dialer
	if n > 0 {
		c.answered.Store(true)
	} else if (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)) && !c.answered.Load() {
		d.hungUp.Store(true)
	}
	if d.received.Add(int64(n)) > ReadLimit {
		return 0, errExhausted
	}
	if d.Afford != nil && d.Refusal() == nil {
		if refusal := d.Afford(n); refusal != nil {
			d.refusal.CompareAndSwap(nil, new(refusal))
		}
	}
	if refusal := d.Refusal(); refusal != nil {
		return 0, refusal
	}
	return n, err
}
