package superset

import (
	"context"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/sources"
)

var resources = []string{"dashboard", "chart", "dataset"}

// account has the permission and the subject of each right, by role. Roles is nil where Superset does not tell.
type account struct{ Roles map[string][][2]string }

func (a account) rights() [][2]string { return slices.Concat(slices.Collect(maps.Values(a.Roles))...) }

func (a account) seesOnlySome() bool {
	return a.Roles != nil && !slices.ContainsFunc(a.rights(), func(right [2]string) bool {
		return right[0] == "all_datasource_access" || right[0] == "all_database_access"
	})
}

func (a account) excess() (excess []string) {
	if _, admin := a.Roles["Admin"]; admin {
		return []string{"the role Admin"}
	}
	for _, right := range [][2]string{
		{"can_write", "Dashboard"}, {"can_write", "Chart"}, {"can_write", "Dataset"}, {"can_write", "Database"}, {"can_execute_sql_query", "SQLLab"},
	} {
		if slices.Contains(a.rights(), right) {
			excess = append(excess, right[0]+" on "+right[1])
		}
	}
	return excess
}

// signIn gets a token, and a session too where the sign-in form takes a password. Only to a session
// does Superset tell the account's rights, and it ignores a token on what the role Public may read.
func signIn(ctx context.Context, client *bi.Client) (account, error) {
	if err := getToken(ctx, client); err != nil {
		return account{}, err
	}
	signedIn, err := openSession(ctx, client)
	if bi.Status(err) != 0 || err == nil && signedIn.Roles == nil {
		err = checkTokenCounts(ctx, client)
	}
	client.Renew = func(ctx context.Context) error { return getToken(ctx, client) }
	return signedIn, err
}

func getToken(ctx context.Context, client *bi.Client) error {
	client.Header.Del("Authorization")
	var reply struct {
		Token string `json:"access_token"`
	}
	login := func(provider string) error {
		return client.Post(ctx, "/api/v1/security/login", map[string]string{"username": client.User, "password": string(client.Secret), "provider": provider}, &reply)
	}
	err := login("db")
	if status := bi.Status(err); (status == http.StatusBadRequest || status == http.StatusUnauthorized) && login("ldap") == nil {
		err = nil
	} else if status == http.StatusBadRequest {
		return bi.Failure(sources.ReasonAuthentication, "Superset took it neither as one of its own users nor through LDAP")
	}
	if err == nil && reply.Token == "" {
		return bi.Failure(sources.ReasonOther, "signing in gave no token; check tool and url")
	}
	client.Header.Set("Authorization", "Bearer "+reply.Token)
	return err
}

var csrfField = regexp.MustCompile(`name="csrf_token"[^>]*\svalue="([^"]*)"`)

func openSession(ctx context.Context, client *bi.Client) (account, error) {
	form := url.Values{"username": {client.User}, "password": {string(client.Secret)}}
	page, err := client.Download(ctx, "/login/")
	if err != nil {
		return account{}, err
	}
	if field := csrfField.FindSubmatch(page); field != nil {
		form.Set("csrf_token", html.UnescapeString(string(field[1])))
	}
	// The form answers with a redirect whether or not it worked.
	if err := client.Submit(ctx, "/login/", form); err != nil && bi.Status(err) != http.StatusFound {
		return account{}, err
	}
	var reply struct{ Result account }
	err = client.Get(ctx, "/api/v1/me/roles/", &reply)
	return reply.Result, err
}

// checkTokenCounts refuses to take what the role Public sees for all that there is.
func checkTokenCounts(ctx context.Context, client *bi.Client) error {
	defer client.Header.Set("Authorization", client.Header.Get("Authorization"))
	client.Header.Del("Authorization")
	for _, resource := range resources {
		if err := client.Get(ctx, "/api/v1/"+resource+"/?q=(columns:!(id),page_size:1)", new(struct{})); err == nil {
			return bi.Failure(sources.ReasonPermission, "the role Public may read each %s, so Superset ignores tokens there, and its sign-in form gave no session", resource)
		} else if bi.Status(err) == 0 {
			return err
		}
	}
	return nil
}

type page[T any] struct {
	Count  *int
	Result []T
}

func getPage[T any](ctx context.Context, client *bi.Client, resource, columns string, number int) (reply page[T], err error) {
	// Superset may lower the size, and then counts pages in its own.
	err = client.Get(ctx, fmt.Sprintf("/api/v1/%s/?q=(columns:!(%s),keys:!(none),page:%d,page_size:100)", resource, columns, number), &reply)
	switch {
	case bi.Status(err) == http.StatusForbidden:
		err = bi.Failure(sources.ReasonPermission, "can_read on %s", strings.ToUpper(resource[:1])+resource[1:])
	case err != nil:
	case reply.Count == nil:
		err = bi.Failure(sources.ReasonOther, "its list of %ss has no count; check tool and url", resource)
	case *reply.Count > bi.MaxItems:
		err = bi.Failure(sources.ReasonOther, "it has more than %d %ss", bi.MaxItems, resource)
	}
	return reply, err
}

// list reads every page, and returns the items by id. Superset lists the latest edit first, so an
// edit moves items across pages: list starts again until the items add up to a count that stood still.
func list[T interface{ key() int }](ctx context.Context, client *bi.Client, resource, columns string) ([]T, error) {
	const attempts = 3
	for range attempts {
		items, count := map[int]T{}, 0
		for number := 0; ; number++ {
			reply, err := getPage[T](ctx, client, resource, columns, number)
			if err != nil {
				return nil, err
			}
			if number == 0 {
				count = *reply.Count
			}
			before := len(items)
			for _, item := range reply.Result {
				items[item.key()] = item
			}
			if len(items) == count && *reply.Count == count {
				return slices.SortedFunc(maps.Values(items), byKey), nil
			}
			if len(items) == before || len(items) > count || *reply.Count != count {
				break
			}
		}
	}
	return nil, bi.Failure(sources.ReasonOther, "its %ss kept changing while they were listed", resource)
}
