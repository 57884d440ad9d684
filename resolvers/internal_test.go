package resolvers

import "github.com/99designs/gqlgen/graphql/executor"

// NewExecutorWithoutExport leaves every list to gqlgen.
func NewExecutorWithoutExport(services Services) *executor.Executor {
	return newExecutor(&root{Services: services, withoutExport: true})
}
