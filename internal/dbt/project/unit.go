package project

import (
	"fmt"
	"regexp"
	"slices"
)

// lastArgument finds the name in ref('orders', v=2) or source('shop', 'orders').
var lastArgument = regexp.MustCompile(`.*[(,]\s*['"]([^'"]+)['"]`)

// addUnitTests makes a node of each fixture. dbt refuses one that has a column which its table lacks.
func (r *reader) addUnitTests() {
	parentsOf := map[string]map[string]string{}
	for id, test := range r.Manifest.UnitTests {
		if len(test.DependsOn.Nodes) == 0 || r.resources[test.DependsOn.Nodes[0]] == nil {
			continue
		}
		model := test.DependsOn.Nodes[0]
		if parentsOf[model] == nil {
			parentsOf[model] = r.parentsByName(model)
		}
		for i, fixture := range append(slices.Clip(test.Given), test.Expect) {
			table := model
			if name := lastArgument.FindStringSubmatch(fixture.Input); name != nil {
				table = parentsOf[model][name[1]]
			}
			if r.Nodes[table] != nil && len(fixture.Rows) > 0 {
				n := &Node{ID: fmt.Sprint(id, "#", i), Kind: UnitTest, Name: test.Name, Parents: []string{table}, Needs: fixture.Rows}
				r.Nodes[n.ID] = n
			}
		}
	}
}

func (r *reader) parentsByName(id string) map[string]string {
	parents := map[string]string{}
	for _, parent := range r.resources[id].DependsOn.Nodes {
		if raw := r.resources[parent]; raw != nil {
			parents[raw.Name] = parent
		}
	}
	return parents
}
