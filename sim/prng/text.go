package prng

import (
	"fmt"

	"github.com/laige-go/laige/sim/internal/jsontext"
)

const textFormat = "%016x:%016x:%016x:%d"

// MarshalText returns the seed and the two words of state in hexadecimal, and the
// number of draws, with colons between them. JSON has it as a string.
func (r Rand) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, textFormat, r.seed, r.s0, r.s1, r.draws), nil
}

// UnmarshalText is the reverse of [Rand.MarshalText].
func (r *Rand) UnmarshalText(text []byte) error {
	var parsed Rand
	_, err := fmt.Sscanf(string(text), textFormat, &parsed.seed, &parsed.s0, &parsed.s1, &parsed.draws)
	if again, _ := parsed.MarshalText(); err != nil || string(again) != string(text) {
		return fmt.Errorf("prng: %.80q is not what Rand.MarshalText writes", text)
	}
	*r = parsed
	return nil
}

// UnmarshalJSON takes the text as a string. For null or {} it leaves r alone.
func (r *Rand) UnmarshalJSON(data []byte) error { return jsontext.Unmarshal(data, r) }
