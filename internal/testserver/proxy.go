package testserver

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands on loopback in front of a server, counts connections, and fails on demand.
type Proxy struct {
	Port int

	opened  atomic.Int64
	mu      sync.Mutex
	resumed *sync.Cond
	clients map[net.Conn]bool
	peak    int
	frozen  bool
	down    bool
}

// NewProxy forwards to a loopback host:port until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	proxy := &Proxy{Port: listener.Addr().(*net.TCPAddr).Port, clients: map[net.Conn]bool{}}
	proxy.resumed = sync.NewCond(&proxy.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		proxy.Kill()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			proxy.opened.Add(1)
			go proxy.forward(client, target)
		}
	}()
	return proxy
}

func (p *Proxy) forward(client net.Conn, target string) {
	defer client.Close()
	p.mu.Lock()
	down := p.down
	p.clients[client] = true
	p.peak = max(p.peak, len(p.clients))
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		delete(p.clients, client)
		p.mu.Unlock()
	}()
	if down {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(heldWriter{p, client}, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(server, client)
}

// heldWriter holds the server's replies back while the proxy is frozen.
type heldWriter struct {
	proxy  *Proxy
	client io.Writer
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.proxy.mu.Lock()
	for w.proxy.frozen {
		w.proxy.resumed.Wait()
	}
	w.proxy.mu.Unlock()
	return w.client.Write(data)
}

func (p *Proxy) set(frozen, down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frozen, p.down = frozen, down
	if down {
		for client := range p.clients {
			_ = client.Close()
		}
	}
	p.resumed.Broadcast()
}

// Freeze makes the server seem hung: connections are accepted and nothing is answered.
func (p *Proxy) Freeze() { p.set(true, false) }

// Kill cuts every connection, and each new one at once.
func (p *Proxy) Kill() { p.set(false, true) }

// Restore undoes Freeze and Kill.
func (p *Proxy) Restore() { p.set(false, false) }

// Opened is how many connections there have been.
func (p *Proxy) Opened() int { return int(p.opened.Load()) }

// Open is how many connections clients have open now.
func (p *Proxy) Open() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.clients)
}

// Peak is the most connections that were open at once.
func (p *Proxy) Peak() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}
