package find

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"

	"github.com/laige-go/laige/internal/advice/proof"
)

const (
	// neighbours is how many lines of code stand on each side of a line.
	neighbours  = 2
	longestLine = 200
)

// readCode fills in the line's text and code, and its function if the file is Go. A file that cannot be read leaves them empty.
func readCode(l *proof.Line) {
	source, err := os.ReadFile(l.File)
	lines := strings.Split(strings.TrimSuffix(string(source), "\n"), "\n")
	if err != nil || l.Line < 1 || l.Line > len(lines) {
		return
	}
	l.Text = fmt.Sprintf("%.*s", longestLine, strings.Join(strings.Fields(lines[l.Line-1]), " "))
	for number := max(l.Line-neighbours, 1); number <= min(l.Line+neighbours, len(lines)); number++ {
		l.Code = append(l.Code, proof.CodeLine{Number: number, Text: fmt.Sprintf("%.*s", longestLine, strings.TrimRight(lines[number-1], " \t\r"))})
	}
	if filepath.Ext(l.File) == ".go" {
		l.Function = goFunctionAt(source, l.Line)
	}
}

// goFunctionAt returns the name of the declared function around a line, or "".
func goFunctionAt(source []byte, line int) string {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.SkipObjectResolution) // What it has understood may do.
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || line < files.PositionFor(f.Pos(), false).Line || line > files.PositionFor(f.End(), false).Line {
			continue
		}
		if f.Recv.NumFields() == 0 {
			return f.Name.Name
		}
		return strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + f.Name.Name
	}
	return ""
}
