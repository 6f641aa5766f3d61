// Package sqlrules rewrites the logical plans of SQL statements.
//
// A rule is a function from plan to plan that changes no result. Each is correct by itself,
// but they are applied once, in an order in which each gives the next more to work with.
//
// This package is part of the engine. Programs use the root package, freshet.
package sqlrules

import "github.com/freshet-sql/freshet/planner/plan/relation"

// Rule returns a better plan, and leaves the one that it is given as it is.
type Rule struct {
	Name  string
	Apply func(*relation.Plan) *relation.Plan
}

// All returns the rules for a plan that runs over some snapshots. Without them, joins keep to the order written.
func All(snapshots relation.Snapshots) []Rule {
	return []Rule{
		{"inline shared", inlineShared},
		{"factor disjunctions", factorDisjunctions},
		{"push filters", pushFilters},
		{"order joins", func(p *relation.Plan) *relation.Plan { return orderJoins(p, snapshots) }},
		{"choose lookups", chooseLookups},
		{"prune columns", pruneColumns},
	}
}

// Apply rewrites a plan by some rules.
func Apply(p *relation.Plan, rules []Rule) *relation.Plan {
	for _, rule := range rules {
		p = rule.Apply(p)
	}
	return p
}
