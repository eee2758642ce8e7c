package sim

import (
	"encoding/binary"
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/sim/internal/jsontext"
)

// EntitySize is the number of bytes that [Entity.Append] appends.
const EntitySize = 4

// Append appends e to a command, for [World.ReadEntity].
func (e Entity) Append(command []byte) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(command, e.slot), e.generation)
}

// ReadEntity returns the entity that a command starts with. A command may be
// stale or forged, so ok is false unless it has [EntitySize] bytes that name a
// live entity, and not a singleton. Whether the player may command that entity
// is for the game to check.
func (w *World) ReadEntity(command []byte) (e Entity, ok bool) {
	if len(command) < EntitySize {
		return Entity{}, false
	}
	e = Entity{binary.LittleEndian.Uint16(command), binary.LittleEndian.Uint16(command[2:])}
	if !w.Alive(e) || w.isSingleton(e.Slot()) {
		return Entity{}, false
	}
	return e, true
}

// MarshalText returns what [Entity.String] does. JSON has it as a string.
func (e Entity) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText is the reverse of [Entity.MarshalText]. The entity need not be alive.
func (e *Entity) UnmarshalText(text []byte) error {
	var parsed Entity
	_, err := fmt.Sscanf(string(text), "entity[%d]#%d", &parsed.slot, &parsed.generation)
	if err != nil || parsed.String() != string(text) {
		return fault.Malformed.Errorf("%.40q is not an entity; write one as entity[62]#1", text)
	}
	*e = parsed
	return nil
}

// UnmarshalJSON takes the text as a string. For null or {} it leaves e alone.
func (e *Entity) UnmarshalJSON(data []byte) error { return jsontext.Unmarshal(data, e) }
