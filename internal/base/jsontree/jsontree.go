// Package jsontree reads a JSON document strictly, keeping the line of each
// value and the exact text of each number.
package jsontree

import (
	"bytes"
	"encoding/json"
	"io"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 32

// A Kind is a JSON type, named as in a sentence.
type Kind string

// The kinds of value.
const (
	Null   Kind = "null"
	Bool   Kind = "a boolean"
	Number Kind = "a number"
	String Kind = "a string"
	Array  Kind = "an array"
	Object Kind = "an object"
)

// A Node is a value.
type Node struct {
	Kind Kind
	Line int

	// Key is set if the node's parent is an object.
	Key string

	// Text is the value of a boolean, a number or a string.
	Text string

	Children []Node
}

// Parse reads one document. It refuses duplicate keys and invalid UTF-8, and
// its errors are [fault.Malformed] with the line and the likely cause.
func Parse(data []byte) (Node, error) {
	for offset := 0; offset < len(data); {
		c, size := utf8.DecodeRune(data[offset:])
		if c == utf8.RuneError && size == 1 {
			return Node{}, errorAt(data, offset, "invalid UTF-8; save the file as UTF-8")
		}
		offset += size
	}
	// The syntax is checked first, so the parser meets only valid JSON.
	if !json.Valid(data) {
		offset := sort.Search(len(data), func(i int) bool { return !couldStartJSON(data[:i+1]) })
		return Node{}, errorAt(data, offset, guessCause(data[:offset], data[offset:]))
	}
	p := parser{data: data, tokens: json.NewDecoder(bytes.NewReader(data)), line: 1}
	p.tokens.UseNumber()
	return p.value(1)
}

// couldStartJSON reports whether more text could make a document valid. That is how
// to find a syntax error, because versions of Go differ in the offset that they give.
func couldStartJSON(start []byte) bool {
	err := json.NewDecoder(bytes.NewReader(start)).Decode(new(json.RawMessage))
	return err == io.EOF || err == io.ErrUnexpectedEOF || json.Valid(start)
}

func errorAt(data []byte, offset int, problem string) error {
	return fault.Malformed.Errorf("line %d: %s", 1+bytes.Count(data[:offset], []byte("\n")), problem)
}

type parser struct {
	data   []byte
	tokens *json.Decoder

	// offset is where the latest token ends, and line is the line it is on.
	offset, line int
}

func (p *parser) next() (json.Token, error) {
	token, err := p.tokens.Token()
	end := int(p.tokens.InputOffset())
	p.line += bytes.Count(p.data[p.offset:end], []byte("\n"))
	p.offset = end
	return token, fault.Malformed.Wrap(err)
}

func (p *parser) value(depth int) (Node, error) {
	token, err := p.next()
	switch t := token.(type) {
	case bool:
		return Node{Kind: Bool, Line: p.line, Text: strconv.FormatBool(t)}, nil
	case json.Number:
		return Node{Kind: Number, Line: p.line, Text: t.String()}, nil
	case string:
		return Node{Kind: String, Line: p.line, Text: t}, nil
	case json.Delim:
		if depth > MaxDepth {
			return Node{}, errorAt(p.data, p.offset, tooDeep)
		}
		if t == '{' {
			return p.children(Object, depth)
		}
		return p.children(Array, depth)
	}
	return Node{Kind: Null, Line: p.line}, err
}

var tooDeep = "nested more than " + strconv.Itoa(MaxDepth) + " levels deep"

func (p *parser) children(kind Kind, depth int) (Node, error) {
	parent := Node{Kind: kind, Line: p.line}
	seen := map[string]bool{}
	for p.tokens.More() {
		var key string
		if kind == Object {
			token, err := p.next()
			if err != nil {
				return Node{}, err
			}
			key, _ = token.(string)
			if seen[key] {
				return Node{}, errorAt(p.data, p.offset, "duplicate key "+text.Quote(key)+"; keep one")
			}
			seen[key] = true
		}
		child, err := p.value(depth + 1)
		if err != nil {
			return Node{}, err
		}
		child.Key = key
		parent.Children = append(parent.Children, child)
	}
	// The closing brace or bracket is still to be read.
	_, err := p.next()
	return parent, err
}

// Uint returns a number's exact value if it is a uint64, however it is
// written: 60, 60.0 and 6e1 are all 60.
func (n Node) Uint() (uint64, bool) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(n.Text), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if n.Kind != Number || digits == "" {
		return 0, n.Kind == Number
	}
	// Out of range, ParseInt gives the nearest int32, which fails below.
	shift, _ := strconv.ParseInt(exponent, 10, 32)
	// The value is the digits followed by this many zeros. A negative count
	// leaves a fraction, and no uint64 has more than 20 digits.
	zeros := shift + int64(len(whole)-len(digits))
	if mantissa[0] == '-' || zeros < 0 || zeros > 20 {
		return 0, false
	}
	value, err := strconv.ParseUint(digits+strings.Repeat("0", int(zeros)), 10, 64)
	return value, err == nil
}
