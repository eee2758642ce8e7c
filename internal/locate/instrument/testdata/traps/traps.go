// Package traps has the constructs that a probe could break. Each function returns
// what it saw, and the test holds that to the result without probes.
package traps

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"
)

type flag bool

const big = 1 << 70

func NamedBooleansAndConstants() (out string) {
	var on flag = true
	type bool int
	true, nil := 0, 1
	if on {
		out += "a"
	} else if f := flag(true == nil); f || !on {
		out += "b"
	}
	for on && big>>68 == 4 {
		on = 1 > 2
	}
	var small uint8 = big >> 69
	shifted := 1.0 * float32(small) / 3
	return fmt.Sprint(out, on, small, shifted, bool(true))
}

func Labels() (n int) {
outer:
	for i := 0; ; i++ {
	inner:
		switch j := i * 2; {
		case j > 8:
			break outer
		case j == 2:
			continue outer
		case j == 4:
			break inner
		case j == 6:
			n += 100
			fallthrough
		default:
			n++
		}
	}
again:
	n *= 2
	if n < 1000 {
		goto again
	}
	return
}

func count[T ~int](n T) iter.Seq2[T, func() T] {
	return func(yield func(T, func() T) bool) {
		for i := range int(n) {
			if !yield(T(i), func() T { return T(i) * n }) {
				return
			}
		}
	}
}

func first[S ~[]E, E any, B ~bool](s S, keep func(E) B) (E, error) {
	for i := range s {
		if keep(s[i]) {
			return s[i], nil
		}
	}
	return *new(E), errors.New("none")
}

type box[K comparable, V any] struct{ m map[K]V }

func (b *box[K, _]) has(k K) bool { _, ok := b.m[k]; return ok }

func GenericsAndIterators() string {
	var later []func() int
	for i, f := range count[int](5) {
		defer func() { later = nil }()
		if later = append(later, f); i == 3 {
			v, err := first([]int{1, 2}, func(n int) flag { return n > 1 })
			return fmt.Sprint(later[1](), later[3](), v, err, (&box[int, int]{}).has(1))
		}
	}
	panic("unreachable")
}

func Select() (out []any) {
	c, done := make(chan int), make(chan struct{})
	var wait sync.WaitGroup
	wait.Add(1)
	go func(n int) {
		defer wait.Done()
		for ; n > 0; n-- {
			c <- n
		}
		close(done)
	}(3)
	for {
		select {
		case n, ok := <-c:
			out = append(out, n, ok)
		case <-done:
			wait.Wait()
			return out
		}
	}
}

type node struct {
	next *node
	*sync.Mutex
	x int
}

func OperandsAreEvaluatedOnce() []int {
	calls, list, m := 0, []int{1, 2, 3}, map[int]int{}
	next := func() int { calls++; return calls % 3 }
	list[next()] += 5
	m[next()]++
	c := make(chan int, 2)
	c <- 0
	c <- 1
	list[<-c] = 9
	var p *node
	if p != nil && p.next.x > 0 || len(list) > 7 && list[7] > 0 {
		calls = -1
	}
	p = &node{next: nil}
	p, p.x = p.next, 4
	i := 2
	list[i], i = 7, 50
	var e any = list
	switch e := e.(type) {
	case []int:
		i += e[0]
	}
	for list[0] = range 2 {
	}
	if q := (struct{ a int }{1}); q.a == 1 {
		i++
	}
	return append(list, calls, len(c), m[2], i)
}

func failing() (int, error) {
	defer func() {
		var p *node
		if p == nil || p.x > 0 {
			_ = recover()
		}
	}()
	panic("caught")
}

func blank() (_ int, err error) { return 3, err }

func Recovering() string {
	n, err := failing()
	m, _ := blank()
	text := fmt.Sprintf(`%d
%v`, n+m, err) // A comment follows.
	_, _, line, _ := runtime.Caller(0)
	return fmt.Sprint(text, line)
}

var Initial = func() func() int { return func() int { return len(Select()) } }()()

func All() string {
	return fmt.Sprintln(NamedBooleansAndConstants(), Labels(), GenericsAndIterators(), Select(), OperandsAreEvaluatedOnce(), Recovering(), Initial)
}
