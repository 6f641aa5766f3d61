// Package rules rewrites logical plans.
//
// A rule is a function from plan to plan that changes no result. No rule relies on another having
// run, and all are applied until none finds more to do, so their order does not matter.
//
// This package is part of the engine. Programs use the root package, freshet.
package rules

import "github.com/freshet-sql/freshet/planner/plan"

// Rule returns a better plan, and leaves the one that it is given as it is.
type Rule struct {
	Name  string
	Apply func(*plan.Plan) *plan.Plan
}

// All returns the rules that plans go through.
func All() []Rule {
	return []Rule{
		{"prune join output", pruneJoinOutput},
		{"prune expired rows", pruneExpiredRows},
		{"project plain selections", projectPlainSelections},
		{"drop copies", dropCopies},
		{"choose indexes", chooseIndexes},
		{"prove local", proveLocal},
	}
}

// rounds is how often the rules are applied. The longest chain in which one rule gives another
// work has two links: a pruned or projected selection may turn out to be a copy.
const rounds = 2

// Apply rewrites a plan by some rules.
func Apply(p *plan.Plan, rules []Rule) *plan.Plan {
	for range rounds {
		for _, rule := range rules {
			p = rule.Apply(p)
		}
	}
	return p
}
