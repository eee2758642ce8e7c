package track

import (
	"time"
	"unsafe"
)

// Two times are == only if they point to the same zone, and have the same reading
// of the monotonic clock. An image has neither, so a load gives a time those of
// an equal one that the world has already.

// knownTimes holds times and zones by their text. The zero value is empty.
type knownTimes struct {
	times map[string]time.Time
	zones map[string]*time.Location
}

// add takes in the time or the zone at an address, unless an equal one is known.
func (k *knownTimes) add(c *codec, p unsafe.Pointer) {
	if c == zoneCodec {
		k.zone(*(**time.Location)(p))
		return
	}
	t := (*time.Time)(p)
	k.zone(t.Location())
	// Round drops the monotonic reading, and few times have one.
	if *t != t.Round(0) {
		k.times[string(printTime(nil, t))] = *t
	}
}

// zone returns the known zone that is equal to the given one, which becomes known if there is none.
func (k *knownTimes) zone(zone *time.Location) *time.Location {
	if k.zones == nil {
		k.times, k.zones = map[string]time.Time{}, map[string]*time.Location{}
	}
	if zone == time.UTC {
		return zone
	}
	text := string(printZone(nil, &zone))
	if _, ok := k.zones[text]; !ok {
		k.zones[text] = zone
	}
	return k.zones[text]
}

// replace sets the time or the zone at an address to the known one that is equal to it.
func (k *knownTimes) replace(c *codec, p unsafe.Pointer) {
	if c == zoneCodec {
		*(**time.Location)(p) = k.zone(*(**time.Location)(p))
		return
	}
	t := (*time.Time)(p)
	*t = t.In(k.zone(t.Location()))
	if len(k.times) == 0 {
		return
	}
	if known, ok := k.times[string(printTime(nil, t))]; ok {
		*t = known
	}
}
