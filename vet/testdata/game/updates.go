package game

import (
	"reflect"
	"slices"
	"sort"
)

type cell struct{ X, Y int }

type totals struct {
	Hash, Best, Least, Mode, First, Who int
	Out                                 map[int]int
	Keys                                []int
	Grid                                [8][8]int
}

func keysOf[M ~map[K]V, K comparable, V any](m M) (keys []K) {
	for key := range m { // want `order of a map`
		keys = append(keys, key)
	}
	return keys
}

type float interface{ ~float32 | ~float64 }

func advance[T float](x, v, dt T) T { return x + v*dt } // want `write T\(x\*y\)`

func count[M ~map[int]T, T ~int | ~int64](m M, scale T) (sum T) {
	for _, v := range m {
		sum += v * scale
	}
	return sum
}

//laige:deterministic
func (t *totals) orderMatters(m map[int]int, cells map[cell]int) float64 {
	for _, v := range m { // want `order of a map`
		t.Hash += v
		t.Hash *= 31
	}
	for _, v := range m { // want `order of a map`
		if v > 0 {
			t.Mode = 1
		} else {
			t.Mode = 2
		}
	}
	for key, v := range m { // want `order of a map`
		t.Out[key] = v
		t.Out[key/2] = v
	}
	for key, v := range cells { // want `order of a map`
		t.Grid[0][key.X] = v
	}
	for key, v := range m { // want `order of a map`
		if v != 0 && v > t.Best {
			t.Best, t.Who = v, key
		}
	}
	for _, v := range m { // want `order of a map`
		if v == 7 || v > t.Best {
			t.Best = v
		}
	}
	var early, counted []int
	for key := range m { // want `order of a map`
		early = append(early, key)
	}
	t.First = early[0]
	slices.Sort(early)
	for key := range m { // want `order of a map`
		t.Out[key] = len(counted)
		counted = append(counted, key)
	}
	slices.Sort(counted)
	t.Keys = slices.Concat(early, counted, keysOf(m))
	return advance(float64(t.Best), 2, 0.3)
}

//laige:deterministic
func (t *totals) orderIsHarmless(m map[int]int, cells map[cell]int) {
	found := false
	for key, v := range m {
		t.Hash += v
		t.Hash--
		if v != 0 && v > t.Best {
			t.Best = v
		}
		if !found || t.Least > v {
			t.Least = v
			found = true
		}
		t.Out[key+1] = v
		t.Grid[0][key/2] += v
	}
	for key, v := range cells {
		t.Grid[key.Y][key.X] = v
	}
	var keys []int
	for key := range m {
		keys = append(keys, key)
	}
	t.First = len(keys) + count(m, 3)
	slices.Sort(keys)
	t.Keys = keys

	values := reflect.ValueOf(m).MapKeys()
	sort.Slice(values, func(i, j int) bool { return values[i].Int() < values[j].Int() })
	t.Who = int(values[0].Int())
}
