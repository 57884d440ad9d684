package bi

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

const testTimeout = 30 * time.Second

// Test signs in and reports on the server and the account.
func (s *Service) Test(ctx context.Context, tenant *catalog.Tenant, name string) (*catalog.ConnectionTest, error) {
	source, err := s.Get(ctx, tenant, name)
	if err != nil {
		return nil, err
	}
	settings, err := s.unsealed(source)
	if err != nil {
		return catalog.NewConnectionTest(sources.ServerInfo{}, err)
	}
	return s.test(ctx, settings, tenant.Reach(source.DeclaredBy))
}

// TestNew is Test for a source that is not saved yet.
func (s *Service) TestNew(ctx context.Context, tenant *catalog.Tenant, name string, settings Settings) (*catalog.ConnectionTest, error) {
	trial, err := s.lifecycle().TryNew(ctx, tenant, name, settings)
	if err != nil {
		return nil, err
	}
	return s.test(ctx, trial.Settings, tenant.Reach(trial.DeclaredBy))
}

// TestPatch is Test with a change that is not saved yet.
func (s *Service) TestPatch(ctx context.Context, tenant *catalog.Tenant, name string, patch Patch) (*catalog.ConnectionTest, error) {
	trial, err := s.lifecycle().TryPatch(ctx, tenant, name, patch)
	if err != nil {
		return nil, err
	}
	return s.test(ctx, trial.Settings, tenant.Reach(trial.DeclaredBy))
}

func (s *Service) test(ctx context.Context, settings Settings, reach dial.Policy) (*catalog.ConnectionTest, error) {
	var access Access
	err := s.signIn(ctx, settings, reach, testTimeout, func(ctx context.Context, reader Reader, client *Client) (err error) {
		access, err = reader.Test(ctx, client)
		return err
	})
	test, err := catalog.NewConnectionTest(access.ServerInfo, err)
	if err == nil && test.OK && len(access.Notes) > 0 {
		test.Message = new(strings.Join(access.Notes, "; "))
	}
	return test, err
}

// visit is what is done in a tool.
type visit func(context.Context, Reader, *Client) error

func (s *Service) contact(ctx context.Context, tenant *catalog.Tenant, source *Source, limit time.Duration, use visit) error {
	settings, err := s.unsealed(source)
	if err != nil {
		return err
	}
	return s.signIn(ctx, settings, tenant.Reach(source.DeclaredBy), limit, use)
}

// unsealed is the source's settings with their secret.
func (s *Service) unsealed(source *Source) (settings Settings, err error) {
	settings = source.Settings
	settings.Secret, err = s.vault.Unseal(source.ID, source.SealedSecret)
	if err == nil && settings.Secret == "" {
		err = Failure(sources.ReasonAuthentication, "the source lost its secret when it left the config file; set it again")
	}
	return settings, err
}

func (s *Service) signIn(ctx context.Context, settings Settings, reach dial.Policy, limit time.Duration, use visit) error {
	reader := s.tools[settings.Tool]
	if reader == nil {
		return fmt.Errorf("bi: no reader for %s", settings.Tool)
	}
	client := NewClient(settings, reach)
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return use(ctx, reader, client)
}
