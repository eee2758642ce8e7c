package vet

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// The directives.
const (
	rootDirective = "//laige:deterministic"
	okDirective   = "//laige:ok"
)

func hasDirective(doc *ast.CommentGroup, directive string) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return strings.Fields(c.Text)[0] == directive })
}

// A line is one of a file.
type line struct {
	file   *token.File
	number int
}

func (c *collector) lineOf(pos token.Pos) line {
	file := c.Fset.File(pos)
	return line{file, file.PositionFor(pos, false).Line}
}

// readAccepted notes the lines that a file accepts, and reports a directive that does nothing.
func (c *collector) readAccepted(file *ast.File) {
	// A comment that has its line to itself speaks of the line after its group.
	hasCode := map[line]bool{}
	for n := range ast.Preorder(file) {
		switch n.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			hasCode[c.lineOf(n.Pos())] = true
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words, here := strings.Fields(comment.Text), c.lineOf(comment.Pos())
			switch {
			case !strings.HasPrefix(words[0], "//laige:") || words[0] == rootDirective:
			case words[0] != okDirective:
				c.addUnreached(comment.Pos(), directiveRule, "unknown directive; there are "+rootDirective+" and "+okDirective+" REASON")
			case len(words) == 1 || words[1] == "//":
				c.addUnreached(comment.Pos(), directiveRule, okDirective+" needs a reason, for whoever reads the line next")
			case hasCode[here]:
				c.accepted[here] = true
			default:
				c.accepted[line{here.file, c.lineOf(group.End()).number + 1}] = true
			}
		}
	}
}
