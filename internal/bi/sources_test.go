package bi_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
)

func settings() bi.Settings {
	return bi.Settings{Tool: bi.Superset, URL: "https://bi.example.com/", User: "reader", Secret: "s3cret"}
}

func (f *fixture) asAdmin() context.Context {
	return auth.With(context.Background(), auth.Principal{Role: auth.Admin, TenantID: f.Acme.ID, Name: "key"})
}

func (f *fixture) actions(t *testing.T) (actions []string) {
	entries, err := f.store.AuditLog(f.Ctx, f.Acme.ID, time.Now().Add(time.Hour), 100)
	must(t, err)
	for _, entry := range entries {
		if action, ok := strings.CutPrefix(entry.Action, "biSource."); ok {
			actions = append([]string{action + " " + entry.Subject}, actions...)
		}
	}
	return actions
}

func TestCheckNamesTheCauseAndNoSecret(t *testing.T) {
	for want, edit := range map[string]func(*bi.Settings){
		"tool must be":         func(s *bi.Settings) { s.Tool = "LOOKER" },
		"needs a user":         func(s *bi.Settings) { s.User = "" },
		"secret is required":   func(s *bi.Settings) { s.Secret = "" },
		"must be one line":     func(s *bi.Settings) { s.Tool, s.User, s.Secret = bi.Metabase, "", "s3cret\nX: y" },
		"http or https":        func(s *bi.Settings) { s.URL = "javascript:s3cret" },
		"such as https://":     func(s *bi.Settings) { s.URL = "bi.example.com:8088" },
		"cannot hold a user":   func(s *bi.Settings) { s.URL = "https://reader:s3cret@bi.example.com" },
		"no query":             func(s *bi.Settings) { s.URL = "https://bi.example.com/?token=s3cret" },
		"no PEM certificate":   func(s *bi.Settings) { s.CACertificate = "s3cret" },
		"cron":                 func(s *bi.Settings) { s.Pull = &schedule.Plan{Schedule: "often"} },
		"for connections only": func(s *bi.Settings) { s.Pull = &schedule.Plan{QueryLog: new(true)} },
	} {
		s := settings()
		edit(&s)
		if err := s.Check(); !fault.Is(err, fault.BadUserInput) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSourcesStayInTheirTenant(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		created, err := f.BI.Create(f.asAdmin(), f.Acme, "charts", settings())
		must(t, err)
		stored, err := f.BI.Get(f.Ctx, f.Acme, "charts")
		must(t, err)
		if diff := cmp.Diff(created, stored); diff != "" || stored.URL != "https://bi.example.com" || stored.DeclaredBy != catalog.ByTenant {
			t.Errorf("stored %+v: %s", stored, diff)
		}
		if stored.Secret != "" || strings.Contains(string(stored.SealedSecret), "s3cret") {
			t.Error("the secret is not sealed")
		}
		_, err = f.BI.Create(f.Ctx, f.Acme, "charts", settings())
		wantCode(t, err, fault.Conflict)
		late := settings()
		late.Pull = &schedule.Plan{After: []string{"nothing"}}
		_, err = f.BI.Update(f.Ctx, f.Acme, "charts", bi.Replacement(late))
		wantCode(t, err, fault.BadUserInput)

		other := f.AddTenant("other")
		_, err = f.BI.Update(f.Ctx, other, "charts", bi.Replacement(settings()))
		wantCode(t, err, fault.NotFound)
		wantCode(t, f.BI.Delete(f.Ctx, other, "charts"), fault.NotFound)

		must(t, f.BI.Delete(f.asAdmin(), f.Acme, "charts"))
		_, err = f.BI.Get(f.Ctx, f.Acme, "charts")
		wantCode(t, err, fault.NotFound)
		if diff := cmp.Diff([]string{"create charts", "delete charts"}, f.actions(t)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOnlyTheOperatorRepointsTheOperators(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		_, err := f.BI.Create(f.Ctx, f.Acme, "charts", settings())
		must(t, err)
		edited := settings()
		edited.Owner = "analytics"
		_, err = f.BI.Update(f.asAdmin(), f.Acme, "charts", bi.Replacement(edited))
		must(t, err)
		edited.URL += "elsewhere"
		_, err = f.BI.Update(f.asAdmin(), f.Acme, "charts", bi.Replacement(edited))
		wantCode(t, err, fault.Forbidden)
		_, err = f.BI.Update(f.Ctx, f.Acme, "charts", bi.Replacement(edited))
		must(t, err)
	})
}

func TestDeclare(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		declared := settings()
		declared.Pull = &schedule.Plan{Schedule: "@hourly"}
		declare := func(ctx context.Context, name string) error {
			return f.BI.Declare(ctx, f.Acme, map[string]bi.Settings{name: declared})
		}
		must(t, declare(f.Ctx, "a"))
		must(t, declare(f.Ctx, "a"))
		_, err := f.BI.Update(f.Ctx, f.Acme, "a", bi.Replacement(settings()))
		wantCode(t, err, fault.Forbidden)
		wantCode(t, f.BI.Delete(f.Ctx, f.Acme, "a"), fault.Forbidden)
		declared.Secret = "rotated"
		must(t, declare(f.Ctx, "a"))

		undo := errors.New("undo")
		if err := f.Atomically(f.Ctx, func(ctx context.Context) error { return errors.Join(declare(ctx, "undone"), undo) }); err.Error() != "undo" {
			t.Fatal(err)
		}
		must(t, declare(f.Ctx, "b"))
		all, err := f.BI.List(f.Ctx, f.Acme)
		must(t, err)
		if a := all[0]; len(all) != 2 || a.DeclaredBy != catalog.ByOperator || a.Pull != nil || len(a.SealedSecret) > 0 {
			t.Errorf("of %d, released %+v", len(all), a)
		}
		if diff := cmp.Diff([]string{"create a", "update a", "create b", "release a"}, f.actions(t)); diff != "" {
			t.Error(diff)
		}
	})
}
