package game // want package:"graph"

import (
	"log"
	"math"
)

type vec struct{ X, Y float64 }

func (v vec) scale(s float64) vec {
	return vec{v.X * s, float64(v.Y * s)} // want `once this is inlined`
}

//laige:deterministic
func floats(v *vec, a, b float64, x int32) int {
	v.X += a * b     // want `some targets fuse this product with the sum and round once; write float64\(x\*y\)`
	v.X = a*b - 1    // want `fuse`
	product := a * b // want `fuse`
	v.Y = product + 1
	v.Y += float64(a*b) + a*0.5 + 3*1.1 + a/b + math.Sqrt(a)
	v.Y = math.Sin(a) // want `the last bits of math.Sin depend on the CPU`
	log.Println(a*b+1, math.Sin(a))
	*v = v.scale(a)
	return int(x) * int(x) // want `overflows on targets whose int has 32 bits`
}
