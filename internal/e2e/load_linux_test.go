package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

const (
	right = "right"
	// hung is well past the 30 s of a source and the 10 s of the store.
	hung = 55 * time.Second
)

// outcomes maps each kind of call to right, or to an error's code.
type outcomes map[string]string

// load calls a server steadily, one call of each kind at a time. Its tenant has the connection db, to usersTable.
type load struct {
	t       *testing.T
	server  *gatewaytest.Server
	admin   gatewaytest.Client
	running sync.WaitGroup

	mu      sync.Mutex
	stopped bool
	// latest has the last outcome of each kind, among the calls that began in this phase.
	latest         outcomes
	phase          int
	jobs, mappings []string
	slowest        map[string]time.Duration
	before         map[string]float64
}

func startLoad(t *testing.T, server *gatewaytest.Server, admin gatewaytest.Client) *load {
	l := &load{t: t, server: server, admin: admin, latest: outcomes{}, slowest: map[string]time.Duration{}}
	same(t, admin.Pull("db"), "CHANGED")
	for kind, call := range l.calls() {
		l.running.Go(func() { l.repeat(kind, call) })
	}
	t.Cleanup(l.stop)
	l.want(nil)
	l.before = usage(t, server)
	return l
}

// judge returns right, or the code of a typed error, or else the reply.
func judge(reply gatewaytest.Reply, isRight bool) string {
	if isRight && reply.Code() == "" {
		return right
	}
	return cmp.Or(reply.Code(), reply.Get("code").Str, reply.Get("data.validateMapping.issues.0.code").Str, fmt.Sprint(reply.Status, " ", reply.Body))
}

func (l *load) calls() map[string]func(name string) string {
	asking := func(query, want string) func(string) string {
		return func(string) string {
			reply := l.admin.Try(query)
			return judge(reply, strings.Contains(reply.Body, want))
		}
	}
	acknowledged := func(list *[]string, name, outcome string) string {
		l.mu.Lock()
		defer l.mu.Unlock()
		if outcome == right {
			*list = append(*list, name)
		}
		return outcome
	}
	return map[string]func(string) string{
		"live": asking(`{ connection(name: "db") { snapshot { tables { nodes { fields { name } } } } } }`, `[{"fields":[{"name":"id"},{"name":"email"}]}]`),
		"cached": asking(`mutation { validateMapping(input: {mappedFields: {db: {users: ["id", "phone"]}}}) { issues { code ... on FieldNotFound { field } } } }`,
			`[{"code":"FIELD_NOT_FOUND","field":"phone"}]`),
		"search": asking(`{ search(text: "email", filter: {kinds: [FIELD]}) { nodes { name } } }`, `[{"name":"email"}]`),
		"event": func(name string) string {
			reply := l.admin.Do(http.MethodPost, "/api/v1/lineage", runEvent(name))
			return acknowledged(&l.jobs, name, judge(reply, reply.Status == http.StatusOK))
		},
		"write": func(name string) string {
			reply := l.admin.Try(`mutation ($name: String!) { saveMapping(name: $name, input: {mappedFields: {db: {users: ["id"]}}}) { name } }`, vars{"name": name})
			return acknowledged(&l.mappings, name, judge(reply, reply.Get("data.saveMapping.name").Str == name))
		},
	}
}

func (l *load) repeat(kind string, call func(name string) string) {
	const maxCalls, pause = 5000, 100 * time.Millisecond
	for i := range maxCalls {
		l.mu.Lock()
		phase, stopped := l.phase, l.stopped
		l.mu.Unlock()
		if stopped {
			return
		}
		began := time.Now()
		outcome := call(fmt.Sprint(kind, "-", i))
		took := time.Since(began)
		if l.t.Context().Err() == nil && (took > hung || !slices.Contains([]string{right, "UNAVAILABLE", "DATA_SOURCE_DOWN"}, outcome)) {
			l.t.Errorf("a %s call took %s and ended in %s", kind, took, outcome)
		}
		l.mu.Lock()
		if l.slowest[kind] = max(l.slowest[kind], took); phase == l.phase {
			l.latest[kind] = outcome
		}
		l.mu.Unlock()
		time.Sleep(pause)
	}
}

// want waits until calls that begin from now on end as given. The kinds that are left out must be right.
func (l *load) want(failures outcomes) {
	l.t.Helper()
	l.mu.Lock()
	l.phase, l.latest = l.phase+1, outcomes{}
	l.mu.Unlock()
	for kind := range l.calls() {
		want := cmp.Or(failures[kind], right)
		eventually(l.t, kind+" calls end in "+want, func() bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			return l.latest[kind] == want
		})
	}
}

func (l *load) stop() {
	l.mu.Lock()
	l.stopped = true
	l.mu.Unlock()
	l.running.Wait()
}

// finish checks that pulls work again, that nothing acknowledged is lost, and that the process has not grown.
func (l *load) finish() {
	l.t.Helper()
	l.stop()
	l.t.Log("the slowest calls:", l.slowest)
	same(l.t, l.admin.Pull("db"), "UNCHANGED")
	wantJobs(l.t, l.admin, l.jobs)
	saved := texts(l.admin.Must(`{ tenant { mappings { name } } }`).Get("tenant.mappings.#.name"))
	same(l.t, slices.DeleteFunc(l.mappings, func(name string) bool { return slices.Contains(saved, name) }), []string{})
	for metric, room := range roomToGrow {
		eventually(l.t, fmt.Sprint(metric, " is back near ", l.before[metric]), func() bool { return usage(l.t, l.server)[metric] <= l.before[metric]+room })
	}
	l.t.Log("before:", l.before, "after:", usage(l.t, l.server))
	lacks(l.t, l.server.Log(), "panic")
}

// roomToGrow allows for pools that were not yet full at the start.
var roomToGrow = map[string]float64{"go_goroutines": 20, "process_open_fds": 30, "process_resident_memory_bytes": 64 << 20}

func usage(t *testing.T, server *gatewaytest.Server) map[string]float64 {
	t.Helper()
	page, values := server.Do(http.MethodGet, "/metrics", nil).Body, map[string]float64{}
	for metric := range roomToGrow {
		values[metric] = numberAfter(t, metric, page)
	}
	return values
}

// numberAfter reads the number on the line that starts with the label.
func numberAfter(t *testing.T, label, text string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + label + `\s+(\S+)`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%s is not in:\n%.2000s", label, text)
	}
	number, err := strconv.ParseFloat(match[1], 64)
	must(t, err)
	return number
}
