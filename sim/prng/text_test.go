package prng_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim/prng"
)

func TestJSON(t *testing.T) {
	r := prng.New(42)
	r.Uint64()
	text, _ := json.Marshal(r)
	var back prng.Rand
	if err := json.Unmarshal(text, &back); err != nil || back != r || !strings.HasPrefix(string(text), `"000000000000002a:`) || !strings.HasSuffix(string(text), `:1"`) {
		t.Errorf("%s gives %v, %v", text, back, err)
	}
	for _, bad := range []string{`"1:2:3:4"`, `42`, string(text[:30]) + `"`} {
		if json.Unmarshal([]byte(bad), &back) == nil || back != r {
			t.Errorf("%s is accepted, or has changed the generator", bad)
		}
	}
}
