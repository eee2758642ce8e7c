package shape

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A Codec stands for a type of the standard library whose memory says more than
// its value, or depends on the target. The image holds its value as text.
type Codec struct {
	goType reflect.Type
	Print  func(b []byte, p unsafe.Pointer) []byte
	Parse  func(p unsafe.Pointer, text string) error
	Same   func(a, b unsafe.Pointer) bool

	// Assign leaves dst and src with no memory in common that either may change.
	Assign func(dst, src unsafe.Pointer)
}

var (
	timeCodec = newCodec(PrintTime, parseTime, identical, itself)
	ZoneCodec = newCodec(PrintZone, parseZone, identical, itself)
)

var codecs = []*Codec{
	timeCodec,
	ZoneCodec,
	newCodec(printAddress, parseAddress, identical, itself),
	newCodec(printInt, parseInt,
		func(a, b *big.Int) bool { return a.Cmp(b) == 0 },
		func(n *big.Int) big.Int { return *new(big.Int).Set(n) }),
	newCodec(printFloat, parseFloat,
		func(a, b *big.Float) bool { return string(printFloat(nil, a)) == string(printFloat(nil, b)) },
		func(f *big.Float) big.Float { return *new(big.Float).Copy(f) }),
}

func identical[T comparable](a, b *T) bool { return *a == *b }
func itself[T any](value *T) T             { return *value }

func newCodec[T any](print func([]byte, *T) []byte, parse func(*T, string) error, same func(a, b *T) bool, clone func(*T) T) *Codec {
	return &Codec{
		goType: reflect.TypeFor[T](),
		Print:  func(b []byte, p unsafe.Pointer) []byte { return print(b, (*T)(p)) },
		Same:   func(a, b unsafe.Pointer) bool { return same((*T)(a), (*T)(b)) },
		Assign: func(dst, src unsafe.Pointer) { *(*T)(dst) = clone((*T)(src)) },
		Parse: func(p unsafe.Pointer, text string) error {
			var value T
			if err := parse(&value, text); err != nil {
				return err
			}
			// One value has one text, or a loaded world would not have the checksum of its save.
			if string(print(nil, &value)) != text {
				return errNotCanonical
			}
			*(*T)(p) = value
			return nil
		},
	}
}

var errNotCanonical = errors.New("is not written as this type is")

// codecFor returns the codec for a type, or for the one that it is declared as.
func codecFor(t reflect.Type) *Codec {
	for _, c := range codecs {
		if t.Kind() == c.goType.Kind() && t.ConvertibleTo(c.goType) {
			return c
		}
	}
	return nil
}

// PrintTime gives the instant and the zone. A monotonic reading is no part of either.
func PrintTime(b []byte, t *time.Time) []byte {
	if year := t.UTC().Year(); 0 <= year && year <= 9999 {
		b = t.UTC().AppendFormat(b, time.RFC3339Nano)
	} else {
		b = fmt.Appendf(b, "%d+%dns", t.Unix(), t.Nanosecond())
	}
	if zone := t.Location(); zone != time.UTC {
		b = PrintZone(append(b, '@'), &zone)
	}
	return b
}

func parseTime(t *time.Time, text string) error {
	instant, zoneText, hasZone := strings.Cut(text, "@")
	parsed, err := time.Parse(time.RFC3339Nano, instant)
	if err != nil {
		var seconds, nanos int64
		if _, err := fmt.Sscanf(instant, "%d+%dns", &seconds, &nanos); err != nil {
			return errNotCanonical
		}
		parsed = time.Unix(seconds, nanos)
	}
	zone := time.UTC
	if hasZone {
		if err := parseZone(&zone, zoneText); err != nil {
			return err
		}
	}
	if zone == nil {
		return errNotCanonical
	}
	*t = parsed.In(zone)
	return nil
}

// PrintZone gives a zone's name, after its offset if that never changes. The
// local zone is "Local" wherever the program runs.
func PrintZone(b []byte, zone **time.Location) []byte {
	if *zone == nil {
		return append(b, "nil"...)
	}
	if *zone != time.UTC && *zone != time.Local {
		t := time.Unix(0, 0).In(*zone)
		if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
			_, offset := t.Zone()
			b = append(strconv.AppendInt(b, int64(offset), 10), ',')
		}
	}
	return append(b, (*zone).String()...)
}

// zones holds the zones that have been loaded, by name.
var zones sync.Map

func parseZone(zone **time.Location, text string) error {
	if text == "nil" {
		return nil
	}
	offsetText, name, fixed := strings.Cut(text, ",")
	if offset, err := strconv.Atoi(offsetText); fixed && err == nil {
		*zone = time.FixedZone(name, offset)
		return nil
	}
	if known, ok := zones.Load(text); ok {
		*zone = known.(*time.Location)
		return nil
	}
	loaded, err := time.LoadLocation(text)
	if err != nil {
		return fmt.Errorf("is in the time zone %.64q, which is unknown here; import time/tzdata", text)
	}
	zones.Store(text, loaded)
	*zone = loaded
	return nil
}

func printAddress(b []byte, address *netip.Addr) []byte { return address.AppendTo(b) }

func parseAddress(address *netip.Addr, text string) error {
	if address.UnmarshalText([]byte(text)) != nil {
		return errNotCanonical
	}
	return nil
}

// Decimal digits take more than linear time, so a longer integer is in hexadecimal.
const maxDecimalBits = 4096

func printInt(b []byte, n *big.Int) []byte {
	if n.BitLen() > maxDecimalBits {
		return fmt.Appendf(b, "%#x", n)
	}
	return n.Append(b, 10)
}

func parseInt(n *big.Int, text string) error {
	if len(text) > maxDecimalBits && !isHex(text) {
		return errNotCanonical
	}
	if _, ok := n.SetString(text, 0); !ok {
		return errNotCanonical
	}
	return nil
}

func isHex(text string) bool { return strings.HasPrefix(strings.TrimPrefix(text, "-"), "0x") }

// printFloat gives the exact value, the precision and the rounding mode.
func printFloat(b []byte, f *big.Float) []byte {
	return fmt.Appendf(f.Append(b, 'p', 0), "/%d/%d", f.Prec(), f.Mode())
}

func parseFloat(f *big.Float, text string) error {
	value, rest, _ := strings.Cut(text, "/")
	var precision uint32
	var mode big.RoundingMode
	_, err := fmt.Sscanf(rest, "%d/%d", &precision, &mode)
	// A decimal exponent would take as long as the precision allows.
	special := value == "0" || value == "-0" || value == "+Inf" || value == "-Inf"
	if err != nil || mode > big.ToPositiveInf || (!special && !isHex(value)) {
		return errNotCanonical
	}
	if _, _, err := f.SetPrec(uint(precision)).Parse(value, 0); err != nil {
		return errNotCanonical
	}
	// Parsing has replaced a precision of 0.
	f.SetPrec(uint(precision)).SetMode(mode)
	return nil
}
