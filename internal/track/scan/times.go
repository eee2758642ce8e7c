package scan

import (
	"time"
	"unsafe"

	"github.com/laige-go/laige/internal/track/shape"
)

// Two times are == only if they point to the same zone, and have the same reading
// of the monotonic clock. An image has neither, so a load gives a time the zone and reading of
// an equal one that the world has already.

// KnownTimes holds times and zones by their text. The zero value is empty.
type KnownTimes struct {
	Times map[string]time.Time
	Zones map[string]*time.Location
}

// Add takes in the time or the zone at an address, unless an equal one is known.
func (k *KnownTimes) Add(c *shape.Codec, p unsafe.Pointer) {
	if c == shape.ZoneCodec {
		k.zone(*(**time.Location)(p))
		return
	}
	t := (*time.Time)(p)
	k.zone(t.Location())
	// Round drops the monotonic reading, and few times have one.
	if *t != t.Round(0) {
		k.Times[string(shape.PrintTime(nil, t))] = *t
	}
}

// zone returns the known zone that is equal to the given one, which becomes known if there is none.
func (k *KnownTimes) zone(zone *time.Location) *time.Location {
	if k.Zones == nil {
		k.Times, k.Zones = map[string]time.Time{}, map[string]*time.Location{}
	}
	if zone == time.UTC {
		return zone
	}
	text := string(shape.PrintZone(nil, &zone))
	if _, ok := k.Zones[text]; !ok {
		k.Zones[text] = zone
	}
	return k.Zones[text]
}

// Replace sets the time or the zone at an address to the known one that is equal to it.
func (k *KnownTimes) Replace(c *shape.Codec, p unsafe.Pointer) {
	if c == shape.ZoneCodec {
		*(**time.Location)(p) = k.zone(*(**time.Location)(p))
		return
	}
	t := (*time.Time)(p)
	*t = t.In(k.zone(t.Location()))
	if len(k.Times) == 0 {
		return
	}
	if known, ok := k.Times[string(shape.PrintTime(nil, t))]; ok {
		*t = known
	}
}
