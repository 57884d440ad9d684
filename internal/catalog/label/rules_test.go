package label

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
)

func TestWhatAPatternMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"orders", "sales/orders", true},
		{"ORDERS", "sales/Orders", true},
		{"order", "sales/orders", false},
		{"*log*", "catalog/items", false},
		{"sales.*", "sales/orders", true},
		{"sales.*", "presales/orders", false},
		{"public.orders", "sales/orders", false},
		{"orders.total", "sales/orders/total", true},
		{"sales.*.total", "sales/orders/total", true},
		{"*.email", "sales/emails/id", false},
		{"caf?", "/cafe\u0301", true},
		{"daily.*", "airflow/daily.load", true},
		{"load", "airflow/daily.load", false},
		{"*", "/", false},
	} {
		if got := compile([]string{c.pattern}).match(newName(strings.Split(c.path, "/")...)); got != c.want {
			t.Errorf("%s on %s: got %v", c.pattern, c.path, got)
		}
	}
}

func TestGlobAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(letters ...string) (text string) {
		for range random.IntN(7) {
			text += letters[random.IntN(len(letters))]
		}
		return text
	}
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`)
	for range 5000 {
		pattern, text := some("a", "é", "è", "*", "*", "?"), some("a", "é", "è", "*")
		if want := regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$").MatchString(text); glob(pattern, text) != want {
			t.Fatalf("%q on %q: want %v", pattern, text, want)
		}
	}
}

func TestTheLastOwnerWinsAndTagsAddUp(t *testing.T) {
	rules := Compile([]Rule{
		{Kind: asset.Field, Names: []string{"*"}, Owner: "first", Tags: []string{"a"}},
		{Kind: asset.Field, Names: []string{"phone", "e*"}, Tables: []string{"users"}, Connections: []string{"shop*"}, Owner: "second"},
		{Kind: asset.Field, Names: []string{"email"}, Tags: []string{"b"}},
		{Kind: asset.Field, Names: []string{"*"}, Except: []string{"users.*"}, Owner: "excepted"},
		{Kind: asset.Field, Names: []string{"*"}, Tables: []string{"orders"}, Owner: "of another table"},
		{Kind: asset.Field, Names: []string{"*"}, Connections: []string{"crm"}, Owner: "of another connection"},
		{Kind: asset.Table, Names: []string{"*"}, Owner: "of another kind"},
	})
	owner, tags := rules.Match(Subject{Kind: asset.Field, Connection: "shop-eu", Table: []string{"public", "users"}, Name: []string{"email"}})
	if owner.Value != "second" || owner.Pattern != "e*" || len(tags) != 2 || tags[0].Value != "a" || tags[1].Value != "b" {
		t.Fatal(owner, tags)
	}
}
