package lib // want package:"graph"

import "time"

type Mover interface{ Move() int64 }

func Step(m Mover) int64 { return m.Move() }

func Outer() int64 { return inner() }

func inner() int64 { return time.Now().Unix() }

//laige:ok it seeds only the menu
func Accepted() int64 { return time.Now().Unix() }

//laige:deterministic
func Marked() int64 {
	return time.Now().Unix() // want `time.Now reads the clock; count ticks instead \(in lib.Marked\)`
}

type Stopwatch struct{ start time.Time }

func Start() Stopwatch                     { return Stopwatch{time.Now()} }
func (s Stopwatch) Elapsed() time.Duration { return time.Since(s.start) }
