// Package sim has as much of the engine's API as the analyzer looks at. The tests
// of the examples use the real one.
package sim

type (
	World  struct{}
	Entity struct{ slot uint16 }
	Tick   struct{ Number uint64 }
	Game   struct{ Setup func(*World) error }
	System struct {
		Name string
		Run  func(*Tick) error
	}
	Hooks struct {
		Bot          func(*Tick) []byte
		Check        func() error
		AfterRestore func()
	}
)

func (*World) AddSystem(System)       {}
func (*World) SetHooks(Hooks)         {}
func (*World) DestroyLater(Entity)    {}
func Singleton[T any](*World) *T      { return nil }
func Track[T any](*World, string, *T) {}
