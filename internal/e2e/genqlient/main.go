// Command genqlient calls a gateway through a generated client, and prints what it learns.
// Run `go tool genqlient` before building it. It is a module of its own to keep the generator out
// of the gateway's go.mod.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/Khan/genqlient/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

type bearer string

func (key bearer) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultClient.Do(request)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, client := context.Background(), graphql.NewClient(os.Getenv("SCHEMAGATE_URL")+"/graphql", bearer(os.Getenv("SCHEMAGATE_KEY")))

	for _, node := range must(Assets(ctx, client)).Assets.Nodes {
		switch node := node.(type) {
		case *AssetsAssetsAssetPageNodesTable:
			fmt.Printf("table %s: %s\n", node.Name, node.Kind)
		case *AssetsAssetsAssetPageNodesField:
			fmt.Printf("field %s.%s: %s\n", node.Table.Name, node.Name, *node.Type)
		}
	}

	listed := MappingInput{Sources: []SourceMappingInput{{Source: "db", Tables: []TableMappingInput{{Table: "users", Fields: []string{"emial"}}}}}}
	validation := must(Validate(ctx, client, listed)).ValidateMapping
	missing := validation.Issues[0].(*ValidateValidateMappingMappingValidationIssuesFieldNotFound)
	fmt.Printf("sources: %s, no field %s, try %v\n", validation.Status, missing.Field, missing.Suggestions)
	keyed := MappingInput{MappedFields: &map[string]map[string][]string{"db": {"users": {"email"}}}}
	fmt.Println("mappedFields:", must(Validate(ctx, client, keyed)).ValidateMapping.Status)

	patch := ConnectionPatch{Owner: new("platform"), Pull: &PullPlanInput{MaxAge: new("120m")}}
	patched := must(Patch(ctx, client, "db", patch)).UpdateConnection
	fmt.Printf("patched: owner %s, aliases %v, maxAge %s\n", *patched.Owner, patched.Aliases, *patched.Pull.MaxAge)

	_, err := Patch(ctx, client, "unknown", patch)
	if refusal, ok := errors.AsType[*gqlerror.Error](err); ok {
		fmt.Println("refused:", refusal.Extensions["code"])
	}
}
