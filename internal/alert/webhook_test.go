package alert_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

func (f *fixture) declare(webhooks ...alert.Webhook) {
	f.t.Helper()
	must(f.t, f.replica().DeclareWebhooks(f.Ctx, f.tenant, webhooks))
}

func (f *fixture) endpoint() *alert.Endpoint {
	f.t.Helper()
	endpoints, err := f.store.Endpoints(f.Ctx, f.tenant.ID)
	must(f.t, err)
	return endpoints[0]
}

func (f *fixture) awaitFailures(count int) {
	f.t.Helper()
	eventually(f.t, func() bool { return f.endpoint().Failures == count })
}

func TestEachChangeIsSentOnceAndInOrderAcrossReplicasAndRestarts(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		first, second := newReceiver(t, nil), newReceiver(t, nil)
		f.declare(alert.Webhook{Name: "first", URL: first.url}, alert.Webhook{Name: "second", URL: second.url})
		f.run(f.replica())
		stop, asked := f.run(f.replica()), f.replica()
		var want []string
		for i := range 8 {
			subject := fmt.Sprint("source", i%2)
			f.hold(nil, subject)
			f.list(asked)
			stop()
			stop = f.run(f.replica())
			f.hold(nil)
			f.list(asked)
			want = append(want, "alert.opened "+subject, "alert.cleared "+subject)
		}
		first.await(t, want...)
		second.await(t, want...)
	})
}

func TestRequestsAreSignedAndTheirTextIsInert(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		hook := newReceiver(t, nil)
		f.declare(alert.Webhook{Name: "chat", URL: hook.url, Secret: "whsec_" + sources.Secret(base64.StdEncoding.EncodeToString([]byte("key")))})
		subject := "<!channel> R&D *orders*"
		f.hold(nil, subject)
		f.run(f.replica())
		got := hook.await(t, "alert.opened "+subject)[0]
		if want := "[acme] PULL_FAILED &lt;!channel&gt; R&amp;D *orders*: it is down\nOwner: data"; got.fields["text"] != want || got.fields["mrkdwn"] != false {
			t.Errorf("got %s", got.body)
		}
		mac := hmac.New(sha256.New, []byte("key"))
		fmt.Fprintf(mac, "%s.%d.%s", got.fields["id"], f.now().Unix(), got.body)
		if got.header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) ||
			got.header.Get("webhook-id") != got.fields["id"] || got.header.Get("webhook-timestamp") != fmt.Sprint(f.now().Unix()) {
			t.Errorf("got %v", got.header)
		}
	})
}

func TestAFailedDeliveryBacksOffAndHoldsLaterOnesBack(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		var attempts atomic.Int32
		hook := newReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
			switch attempts.Add(1) {
			case 1, 2:
				w.WriteHeader(http.StatusInternalServerError)
			case 3:
				w.Header().Set("Retry-After", "90")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		f.declare(alert.Webhook{Name: "chat", URL: hook.url})
		f.hold(nil, "a", "b")
		f.run(f.replica())
		for i, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 90 * time.Second} {
			f.awaitFailures(i + 1)
			if due, err := f.store.DueEndpoints(f.Ctx, f.now().Add(wait-time.Millisecond)); err != nil || len(due) > 0 {
				t.Fatalf("due again before %s: %v", wait, err)
			}
			f.advance(wait)
		}
		got := hook.await(t, "alert.opened a", "alert.opened a", "alert.opened a", "alert.opened a", "alert.opened b")
		if got[0].body != got[3].body || got[3].fields["id"] == got[4].fields["id"] {
			t.Fatalf("a retry must keep its id, and another delivery have its own: %v", got)
		}
	})
}

func TestOldDeliveriesAreGivenUpAndARepairedWebhookGetsTheRest(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		t.Cleanup(dead.Close)
		f.declare(alert.Webhook{Name: "chat", URL: sources.Secret(dead.URL + "/hush-hush"), Secret: "hush-hush"})
		f.hold(nil, "old")
		service := f.replica()
		f.run(service)
		f.awaitFailures(1)
		f.advance(73 * time.Hour)
		f.awaitFailures(2)
		f.hold(nil, "old", "new")
		f.list(service)
		if log := f.logged(); !strings.Contains(log, "gave up") || strings.Contains(log+string(f.endpoint().Sealed), "hush") || strings.Contains(log, "127.0.0.1") {
			t.Fatalf("the log is %s", log)
		}
		hook := newReceiver(t, nil)
		f.declare(alert.Webhook{Name: "chat", URL: hook.url})
		hook.await(t, "alert.opened new")
	})
}

func TestAHungWebhookDelaysNoOther(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		release := make(chan struct{})
		defer close(release)
		hung, quick := newReceiver(t, func(http.ResponseWriter, *http.Request) { <-release }), newReceiver(t, nil)
		f.declare(alert.Webhook{Name: "a", URL: hung.url}, alert.Webhook{Name: "b", URL: quick.url})
		f.hold(nil, "shop")
		f.run(f.replica())
		hung.await(t, "alert.opened shop")
		f.hold(nil)
		quick.await(t, "alert.opened shop", "alert.cleared shop")
		if strings.Contains(f.logged(), "failed") {
			t.Fatal("it waited for the hung one to time out")
		}
	})
}

func TestTheLeaseOfADeadReplicaRunsOut(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		hook := newReceiver(t, nil)
		f.hold(nil, "shop")
		f.list(f.replica())
		f.declare(alert.Webhook{Name: "late", URL: hook.url})
		for i := range 2 {
			leased, err := f.store.LeaseEndpoint(f.Ctx, f.tenant.ID, f.endpoint().ID, f.now(), f.now().Add(time.Minute))
			if err != nil || (leased != nil) != (i == 0) {
				t.Fatalf("lease %d: %v, %v", i, leased, err)
			}
		}
		f.advance(time.Minute)
		f.run(f.replica())
		hook.await(t, "alert.opened shop")
	})
}

func TestDeclareWebhooks(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		service, chat := f.replica(), alert.Webhook{Name: "chat", URL: "http://localhost/hush"}
		f.declare(chat, alert.Webhook{Name: "pager", URL: chat.URL})
		f.declare(chat)
		f.declare(chat)
		undo := errors.New("undo")
		err := f.Atomically(f.Ctx, func(ctx context.Context) error { return errors.Join(service.DeclareWebhooks(ctx, f.tenant, nil), undo) })
		if !errors.Is(err, undo) || f.endpoint().Name != "chat" {
			t.Fatalf("got %v", err)
		}
		for _, bad := range [][]alert.Webhook{{chat, chat}, {{Name: "x", URL: "hush"}}, {{Name: "x", URL: chat.URL, Secret: "whsec_hush!"}}} {
			if err := service.DeclareWebhooks(f.Ctx, f.tenant, bad); !fault.Is(err, fault.BadUserInput) || strings.Contains(err.Error(), "hush") {
				t.Errorf("got %v", err)
			}
		}
		entries, err := f.store.AuditLog(f.Ctx, f.tenant.ID, time.Now().Add(time.Hour), 100)
		if err != nil || len(entries) != 4 || entries[0].Action != "webhook.delete" {
			t.Fatalf("want the tenant, two webhooks and one deletion in the audit log; got %d entries, %v", len(entries), err)
		}
	})
}
