package game

import (
	"cmp"
	"errors"
	"log"
	"maps"
	"slices"
	"sort"
	"sync"
	"time"
	"unsafe"

	"github.com/laige-go/laige/sim"
)

type unit struct {
	ID, HP int
	Weight float64
	Handle sim.Entity
}

func (u *unit) heal()        { u.HP++ }
func (s *state) add(u *unit) { s.Units = append(s.Units, u) }

//laige:deterministic
func harmless(s *state, units map[int]*unit) (total, most int, keys []int, err error) {
	seen, copied := map[int]bool{}, map[int]int{}
	for id, u := range units {
		keys = append(keys, id)
		total += u.HP
		most = max(most, u.HP)
		if u.ID > most {
			most = u.ID
		}
		half := u.HP / 2
		u.HP, copied[id] = half, half
		seen[u.HP] = true
		u.heal()
		log.Println(id)
		if u.HP == 0 {
			delete(units, id)
			continue
		}
		if u.HP < 0 {
			return 0, 0, nil, errors.New("negative")
		}
	}
	sort.Ints(keys)
	ids, i := make([]int, len(units)), 0
	for id := range maps.Keys(units) {
		ids[i] = id
		i++
	}
	slices.Sort(ids)
	found := false
	for _, u := range units {
		if u.HP > 9 {
			found = true
			break
		}
	}
	for range units {
		s.add(nil)
	}
	more := slices.Collect(maps.Keys(units))
	slices.Sort(more)
	if found {
		keys = slices.Concat(ids, more, slices.Sorted(maps.Keys(seen)), []int{copied[0]})
	}
	slices.SortFunc(s.Units, func(a, b *unit) int { return cmp.Or(a.HP-b.HP, a.ID-b.ID) })
	sort.Slice(s.Units, func(i, j int) bool { return s.Units[i].ID < s.Units[j].ID })
	sort.Slice(keys, func(i, j int) bool { return keys[i] > keys[j] })
	slices.SortStableFunc(s.Units, byHP)
	return total, most, keys, nil
}

func byHP(a, b *unit) int { return cmp.Compare(a.HP, b.HP) }

var pool sync.Pool

//laige:deterministic
func faulty(w *sim.World, s *state, units map[int]*unit, events, frames chan int) (sum float64, last int) {
	for _, u := range units { // want `the order of a map changes from run to run, and line 85 depends on it; range over slices.Sorted`
		sum += u.Weight
	}
	for id := range units { // want `order of a map`
		last = id
	}
	for _, u := range units { // want `order of a map`
		s.add(u)
	}
	for _, u := range units { // want `order of a map`
		w.DestroyLater(u.Handle)
	}
	for _, u := range units { // want `order of a map`
		s.N++
		u.HP = int(s.N)
	}
	for u := range maps.Values(units) { // want `order of a map`
		u.HP = 0
		break
	}
	for id, u := range units { // want `order of a map`
		if u.HP > 0 {
			return 0, id
		}
	}
	s.Units = slices.Collect(maps.Values(units)) // want `maps.Values has the order of a map`

	slices.SortFunc(s.Units, byHP)                                                    // want `slices.SortFunc orders ties as it likes`
	sort.Slice(s.Units, func(i, j int) bool { return s.Units[i].HP < s.Units[j].HP }) // want `sort.Slice orders ties`
	s.N = int64(uintptr(unsafe.Pointer(s)))                                           // want `addresses differ`
	s.add(pool.Get().(*unit))                                                         // want `sync.Pool.Get may return an old value`
	go s.add(nil)                                                                     // want `goroutines finish in any order`
	go log.Println("saved")
	select { // want `what a select takes`
	case last = <-events:
	default:
	}
	select {
	case frames <- last:
	default:
	}
	date := time.Unix(s.N, 0) // want `the date of time.Unix depends on the machine's time zone`
	return sum, date.Hour() + time.Unix(s.N, 0).UTC().Hour()
}

//laige:deterministic
func orderOfNoAccount(keys map[string]int, squares map[int]int) error {
	for key := range keys {
		size := len(key)
		if _, ok := squares[size]; !ok {
			squares[size] = size * size
		}
	}
	unknown := ""
	for key := range keys {
		unknown += key
	}
	return errors.New(unknown)
}

//laige:deterministic
func orderOfWhoComesFirst(keys map[string]int, bySize map[int]int) {
	for key, value := range keys { // want `line \d+ may depend on it`
		size := len(key)
		bySize[size] = value
	}
}
