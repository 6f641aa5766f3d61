package sql

import (
	"fmt"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

// converter turns tidb's tree of the rewritten text into ours.
type converter struct {
	*rewriter
	windows map[string]*WindowSpec // those of the select that is being converted
	filling Expr                   // what the next [hole] stands for
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

func (c *converter) markOf(name ast.CIStr) mark { return c.marks[number(name.O)] }

// nameFrom returns the name that [rewriter.passName] numbered, if there is one.
func (c *converter) nameFrom(name ast.CIStr) Name {
	if name.O == "" {
		return Name{}
	}
	return c.nameOf(c.tokens[number(name.O)])
}

func (c *converter) node(node ast.ExprNode) Expr {
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.ColumnNameExpr:
		if n.Name.Name.O == holeName {
			return c.filling
		}
		return c.markOf(n.Name.Name).leaf
	case ast.ValueExpr:
		return c.marks[number(fmt.Sprint(n.GetValue()))].leaf
	case *ast.FuncCallExpr:
		return c.markOf(n.FnName).build(c.nodes(nil, n.Args))
	case *ast.BinaryOperationExpr:
		return c.operation(n)
	case *ast.SubqueryExpr:
		return &Subquery{Query: c.query(n.Query)}
	case *ast.WindowFuncExpr:
		call := c.node(n.Args[0]).(*Call)
		call.Over = c.window(call.Over.Pos, &n.Spec)
		return call
	case *ast.CaseExpr:
		result := &Case{Operand: c.node(n.Value)}
		for _, when := range n.WhenClauses {
			result.Whens = append(result.Whens, When{Cond: c.node(when.Expr), Result: c.node(when.Result)})
		}
		result.Else = c.node(n.ElseClause)
		return result
	}
	panic(fmt.Sprintf("unexpected node %T", node))
}

func (c *converter) nodes(list []Expr, nodes []ast.ExprNode) []Expr {
	for _, n := range nodes {
		list = append(list, c.node(n))
	}
	return list
}

// operation converts (left op mark(inside)) op right.
func (c *converter) operation(outer *ast.BinaryOperationExpr) Expr {
	inner := outer.L.(*ast.BinaryOperationExpr)
	operator := inner.R.(*ast.FuncCallExpr)
	m := c.markOf(operator.FnName)
	args := c.nodes(append(make([]Expr, 0, 2), c.node(inner.L)), operator.Args)
	if !m.postfix {
		return m.build(append(args, c.node(outer.R)))
	}
	// In x is null = y, a tighter operator has taken the hole, which is its leftmost leaf.
	c.filling = m.build(args)
	return c.node(outer.R)
}

func (c *converter) keys(items []*ast.ByItem) []Expr {
	var keys []Expr
	for _, item := range items {
		keys = append(keys, c.node(item.Expr))
	}
	return keys
}

func (c *converter) orderBy(clause *ast.OrderByClause) []OrderItem {
	if clause == nil {
		return nil
	}
	var items []OrderItem
	for _, key := range c.keys(clause.Items) {
		items = append(items, unload[OrderItem](key))
	}
	return items
}

func (c *converter) window(pos Pos, spec *ast.WindowSpec) *WindowSpec {
	var w WindowSpec
	if spec.Name.O != "" {
		w = c.copyWindow(c.nameFrom(spec.Name))
	} else if base := c.nameFrom(spec.Ref); base.Text != "" {
		w = c.copyWindow(base)
		if spec.PartitionBy != nil || spec.OrderBy != nil && w.OrderBy != nil || w.Frame != nil {
			panic(Errorf(base.Pos, WindowingError, "cannot override the partition by, order by or frame of window %q", base.Text))
		}
	}
	w.Pos = pos
	if spec.PartitionBy != nil {
		w.PartitionBy = c.keys(spec.PartitionBy.Items)
	}
	if spec.OrderBy != nil {
		w.OrderBy = c.orderBy(spec.OrderBy)
	}
	if spec.Frame != nil {
		w.Frame = unload[*Frame](c.node(spec.Frame.Extent.Start.Expr))
	}
	return &w
}

// copyWindow returns a named window for one more use. The copies are counted,
// so that the tree stays in proportion to the text.
func (c *converter) copyWindow(name Name) WindowSpec {
	w := windowNamed(c.windows, name)
	Walk(&Call{Over: w}, func(e Expr) bool {
		if c.copied++; c.copied > maxTokens {
			panic(Errorf(name.Pos, StatementTooComplex, "the named windows stand for more than %d expressions in all", maxTokens))
		}
		if q, ok := e.(*Quantified); ok && q.Query != nil || isSubquery(e) {
			panic(unsupported(e.Position(), "a subquery in a named window").WithHint("write the window after over"))
		}
		return true
	})
	return *w
}

func isSubquery(e Expr) bool {
	_, ok := e.(*Subquery)
	return ok
}
