package search

import (
	"testing"

	"github.com/schemagate/schemagate/sources"
)

func TestEitherNumberFindsTheOther(t *testing.T) {
	pairs := map[string]string{
		"id": "ids", "category": "categories", "address": "addresses", "box": "boxes", "batch": "batches", "status": "statuses", "movie": "movies",
		"shelf": "shelves", "knife": "knives", "analysis": "analyses", "index": "indices", "matrix": "matrices", "person": "people", "child": "children",
	}
	for singular, plural := range pairs {
		for _, c := range [][2]string{{singular, plural}, {plural, singular}} {
			f, noted := newFixture(t), table("t", "main_"+c[0])
			noted.Fields = append(noted.Fields, sources.Field{Name: "q", Comment: "Of the " + c[0] + "."})
			f.connect("shop", "", noted)
			f.want(c[1], Filter{}, "t/main_"+c[0], "t/q")
		}
	}
}

func TestWhatWasTypedRanksAboveItsPluralAndItsTypos(t *testing.T) {
	f := newFixture(t)
	noted := table("t", "a", "b", "c", "category", "film_categories")
	noted.Fields[0].Comment, noted.Fields[1].Comment, noted.Fields[2].Comment = "Its catgories.", "Its category.", "Its categories."
	f.connect("shop", "", noted)
	f.want("categories", Filter{}, "t/film_categories", "t/category", "t/c", "t/b", "t/a")
}

func TestSomeOfTheWordsDoWhereNothingHasAll(t *testing.T) {
	f := newFixture(t)
	customer, rental := table("customer", "email", "name"), table("rental", "id")
	customer.Fields[1].Comment, rental.Comment = "The name of the person.", "A film that was borrowed."
	f.connect("shop", "", customer, rental, table("address", "phone"), table("staff", "email"))
	for text, want := range map[string][]string{
		"phone number":           {"address/phone"},
		"the number of a phone":  {"address/phone"},
		"customer email address": {"customer/email", "address", "customer", "staff/email"},
		"who borowed it":         {"rental"},
	} {
		if !f.want(text, Filter{}, want...).Partial {
			t.Errorf("%q does not say that words were left out", text)
		}
	}
	if f.want("borowed films", Filter{}, "rental").Partial || f.want("zebra with", Filter{}).Partial {
		t.Error("a search that left nothing out says that it did")
	}
}
