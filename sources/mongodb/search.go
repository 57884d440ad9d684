package mongodb

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/dns"

	"github.com/schemagate/schemagate/sources"
)

type resolver interface {
	LookupSRV(ctx context.Context, service, protocol, name string) (string, []*net.SRV, error)
	LookupTXT(ctx context.Context, name string) ([]string, error)
}

// seeds is where the search for a server starts, with the defaults of an SRV name's TXT record.
type seeds struct {
	hosts                    []string
	authDatabase, replicaSet string
	loadBalanced             bool
}

// lookUpSeeds resolves an SRV name under the context, which the library's own look-up ignores.
func lookUpSeeds(ctx context.Context, names resolver, host string) (found seeds, err error) {
	if names == nil {
		names = net.DefaultResolver
	}
	records := dns.Resolver{
		LookupSRV: func(service, protocol, name string) (string, []*net.SRV, error) {
			return names.LookupSRV(ctx, service, protocol, name)
		},
		LookupTXT: func(name string) ([]string, error) { return names.LookupTXT(ctx, name) },
	}
	found.hosts, err = records.ParseHosts(host, dns.ParseHostsOptions{StopOnErr: true})
	if _, unresolved := errors.AsType[*net.DNSError](err); unresolved {
		return found, err
	} else if err != nil || len(found.hosts) == 0 {
		return found, &sources.Failure{Reason: sources.ReasonUnreachable, Detail: "the SRV records must name hosts in the SRV name's own domain"}
	}
	defaults, err := records.GetConnectionArgsFromTXT(host)
	if err != nil {
		return found, &sources.Failure{Reason: sources.ReasonOther, Detail: "an SRV name may have one TXT record, of authSource, replicaSet and loadBalanced"}
	}
	for _, pair := range defaults {
		switch name, value, _ := strings.Cut(pair, "="); strings.ToLower(name) {
		case "authsource":
			found.authDatabase = value
		case "replicaset":
			found.replicaSet = value
		case "loadbalanced":
			found.loadBalanced = value == "true"
		}
	}
	return found, nil
}

// search watches the library look for a server. Left alone, that retries a refused connection until
// its deadline and hides the cause, or settles for a secondary before it has heard from the primary.
type search struct {
	mu       sync.Mutex
	servers  []event.ServerDescription
	failures map[string]error
	outcome  chan error
}

func newSearch() *search { return &search{failures: map[string]error{}, outcome: make(chan error, 1)} }

func (s *search) wait(ctx context.Context) error {
	select {
	case err := <-s.outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *search) end(err error) {
	select {
	case s.outcome <- err:
	default:
	}
}

func (s *search) monitor() *event.ServerMonitor {
	return &event.ServerMonitor{
		TopologyDescriptionChanged: func(e *event.TopologyDescriptionChangedEvent) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.servers = e.NewDescription.Servers
			switch {
			case e.NewDescription.CompatibilityErr != nil:
				s.end(&sources.Failure{Reason: sources.ReasonOther, Detail: "this version of MongoDB is not supported"})
			case len(s.servers) > 0:
				s.judge()
			case len(e.PreviousDescription.Servers) > 0:
				s.end(&sources.Failure{Reason: sources.ReasonUnreachable, Detail: "the server is no member of that replicaSet"})
			}
		},
		ServerHeartbeatFailed: func(e *event.ServerHeartbeatFailedEvent) {
			if errors.Is(e.Failure, context.Canceled) {
				return // The library sometimes cancels its own first check, and starts another.
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			address, _, _ := strings.Cut(e.ConnectionID, "[-") // host:port[-serial]
			// The event has no error where the answer made no sense.
			s.failures[address] = cmp.Or(e.Failure, errors.New("the answer was not understood"))
			s.judge()
		},
	}
}

// judge ends the search at the first server that takes writes, or once all have answered or failed.
func (s *search) judge() {
	var failures []error
	pending, secondary := len(s.servers) == 0, false
	for _, server := range s.servers {
		switch server.Kind {
		case "Standalone", "RSPrimary", "Mongos", "LoadBalancer":
			s.end(nil)
			return
		case "RSSecondary":
			secondary = true
		case "Unknown":
			failure := s.failures[server.Addr.String()]
			pending, failures = pending || failure == nil, append(failures, failure)
		}
	}
	switch {
	case pending:
	case secondary:
		s.end(nil)
	case len(failures) > 0:
		s.end(errors.Join(failures...))
	default:
		s.end(&sources.Failure{Reason: sources.ReasonUnreachable, Detail: "no member is primary or secondary"})
	}
}
