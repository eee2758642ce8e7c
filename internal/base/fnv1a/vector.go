package fnv1a

import "sync"

// The vector hash rests on one identity. Let l[i] be the state's low byte
// before byte b[i], and d[i] = (l[i] ^ b[i]) - l[i]. Then after n bytes
//
//	h[n] = h[0]*prime^n + sum(d[i] * prime^(n-i))
//
// which is a dot product with constants, once every l[i] is known.
//
// A block is cut into lanes that run side by side, each by l = (l^b) * 0xb3.
// A lane's first l is the last l of the lane before it, which would make them
// serial again. But 0xb3 is odd, so flipping bit k of a lane's first l flips
// bit k of its last and no lower bit. A trial run of all lanes therefore shows
// which of them toggle bit k, a prefix xor gives each lane its true bit k, and
// the next trial run settles the next bit.
const (
	laneBytes = 16
	registers = 8
	// perReg is the number of 16-bit lanes in a register.
	perReg    = 16
	blockSize = laneBytes * registers * perReg
	// The kernel multiplies 16 bits at a time, so a weight is cut into limbs.
	limbs = 4

	// Below vectorMin bytes, padding to a block costs more than it saves.
	vectorMin = 384

	// Multiplying by inverse undoes a multiplication by prime, modulo 2^64.
	inverse = 0xce965057aff6957b
)

// weights holds prime^(blockSize-i) as signed 16-bit digits, in the order in
// which the kernel visits the bytes. Lane j of register r is lane j*registers+r.
type weights [laneBytes][registers][limbs][perReg]int16

// sums holds a block's dot product, by limb, still spread over a register.
type sums [limbs][perReg / 2]int32

var (
	blockScale   = power(prime, blockSize)
	blockWeights = sync.OnceValue(func() *weights {
		w := new(weights)
		p := Hash(1)
		for i := blockSize - 1; i >= 0; i-- {
			p *= prime
			lane := i / laneBytes
			rest := p
			for limb := range limbs {
				digit := int16(rest)
				w[i%laneBytes][lane%registers][limb][lane/registers] = digit
				// A negative digit carries into the next limb.
				rest = (rest - Hash(digit)) >> 16
			}
		}
		return w
	})
)

func (h Hash) vector(b []byte) Hash {
	for ; len(b) >= blockSize; b = b[blockSize:] {
		h = h.block((*[blockSize]byte)(b))
	}
	if len(b) < vectorMin {
		return h.serial(b)
	}
	// Each zero of padding multiplies by the prime, which can be undone.
	var padded [blockSize]byte
	copy(padded[:], b)
	return h.block(&padded) * power(inverse, blockSize-len(b))
}

func (h Hash) block(b *[blockSize]byte) Hash {
	var s sums
	dot(uint8(h), b, blockWeights(), &s)
	h *= blockScale
	for limb := range s {
		v := &s[limb]
		total := Hash(v[0]) + Hash(v[1]) + Hash(v[2]) + Hash(v[3]) + Hash(v[4]) + Hash(v[5]) + Hash(v[6]) + Hash(v[7])
		h += total << (16 * limb)
	}
	return h
}

// dotPortable is the kernel in plain Go. It is slower than the byte loop, and
// serves as the assembly's specification.
func dotPortable(low uint8, b *[blockSize]byte, w *weights, s *sums) {
	*s = sums{}
	for i, c := range b {
		lane := i / laneBytes
		r, j := lane%registers, lane/registers
		for limb := range s {
			s[limb][j/2] += (int32(low^c) - int32(low)) * int32(w[i%laneBytes][r][limb][j])
		}
		low = (low ^ c) * (prime & 0xff)
	}
}
