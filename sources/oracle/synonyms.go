package oracle

import (
	"context"
	"database/sql"
	_ "embed"
	"slices"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

//go:embed sql/synonyms.sql
var synonymsSQL string

// public owns the synonyms that every user can name bare.
const public = "PUBLIC"

// synonyms maps each synonym to what it names, which is the zero value behind a database link.
type synonyms map[sources.TableID]sources.TableID

func (c *conn) readSynonyms(ctx context.Context, filter flat.Filter) (synonyms, error) {
	all := synonyms{}
	var id sources.TableID
	var owner, name sql.NullString
	var linked bool
	return all, c.each(ctx, synonymsSQL, filter, []any{&id.Namespace, &id.Name, &owner, &name, &linked}, func() {
		if all[id] = (sources.TableID{}); !linked {
			all[id] = sources.TableID{Namespace: owner.String, Name: name.String}
		}
	})
}

// follow goes to the end of a chain of synonyms. In a loop it stops on one of them, which is no table.
func (s synonyms) follow(id sources.TableID) sources.TableID {
	const longestChain = 32
	for range longestChain {
		next, isSynonym := s[id]
		if !isSynonym {
			break
		}
		id = next
	}
	return id
}

// shown puts public synonyms in the default namespace, where a private one of the same name wins.
func (s synonyms) shown(rules sources.NameRules) []flat.Synonym {
	var list []flat.Synonym
	for id := range s {
		synonym := flat.Synonym{ID: id, Target: s.follow(id)}
		if id.Namespace == public {
			synonym.ID.Namespace = rules.DefaultNamespace
			if _, hidden := s[synonym.ID]; hidden {
				continue
			}
		}
		list = append(list, synonym)
	}
	slices.SortFunc(list, func(a, b flat.Synonym) int { return a.ID.Compare(b.ID) })
	return list
}

// expand finds the selected synonyms, and the filter that covers the selection and their targets.
func (c *conn) expand(ctx context.Context, selection sources.Selection) ([]flat.Synonym, flat.Filter, error) {
	if selection.All() {
		all, err := c.readSynonyms(ctx, flat.Filter{})
		return all.shown(c.rules), flat.Filter{}, err
	}
	candidates := selection.Candidates(c.rules)
	asked := slices.Clone(candidates)
	for _, id := range candidates {
		if id.Namespace == c.rules.DefaultNamespace {
			asked = append(asked, sources.TableID{Namespace: public, Name: id.Name})
		}
	}
	// Following chains takes all of ALL_SYNONYMS, which is slow, so first see whether any is named.
	found, err := c.readSynonyms(ctx, flat.Among(asked))
	if err == nil && len(found) > 0 {
		found, err = c.readSynonyms(ctx, flat.Filter{})
	}
	selected := slices.DeleteFunc(found.shown(c.rules), func(s flat.Synonym) bool {
		_, wanted := slices.BinarySearchFunc(candidates, s.ID, sources.TableID.Compare)
		return !wanted
	})
	return selected, flat.Among(slices.Concat(candidates, flat.Targets(selected))), err
}
