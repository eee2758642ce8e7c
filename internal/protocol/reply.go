package protocol

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
)

// A Reply is some facts, each a line of a name, a space and a value. Then comes the
// record of what the command changed, as a black box holds a tick, in base64.
type Reply struct {
	Facts  map[string][]string
	Record []byte
}

// ErrNoReply reports a scenario that exited with code 0 in place of an answer.
var ErrNoReply = errors.New("it stopped without an answer")

// maxFacts bounds the facts in one reply.
const maxFacts = 1 << 20

// Fact returns the first value of a fact, or "".
func (r Reply) Fact(name string) string {
	if values := r.Facts[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// ReadReply reads the answer to a command after [Drive].
func ReadReply(lines *text.Lines) (Reply, error) {
	r := Reply{Facts: map[string][]string{}}
	for facts := 0; facts < maxFacts && int64(len(r.Record)) < math.MaxInt32/2; {
		line, err := lines.Next()
		if err == io.EOF {
			err = ErrNoReply
		}
		if err != nil || len(line) == 0 {
			return r, err
		}
		if name, value, isFact := strings.Cut(string(line), " "); isFact {
			r.Facts[name] = append(r.Facts[name], value)
			facts++
		} else if r.Record, err = base64.StdEncoding.AppendDecode(r.Record, line); err != nil {
			return r, fmt.Errorf("line %d: want a fact or base64, got %s", lines.Count, text.Quote(line))
		}
	}
	return r, errors.New("its answer has no end")
}
