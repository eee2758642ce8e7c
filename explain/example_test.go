package explain_test

import (
	"fmt"

	"github.com/laige-go/laige/explain"
)

func ExampleReport() {
	fmt.Print(explain.Report{
		Tick: 37, Step: "collide", Cause: explain.Unstable, Count: 5,
		Fields: []explain.Field{
			{Name: "entity[62].Hull.Health", A: "2", B: "1"},
			{Name: "entity[9].Label", A: "two words"},
			{Name: `game.Owners["ann"].Motto`, A: `"go"`, B: `""`},
		},
	})
	fmt.Print(explain.Report{Unavailable: explain.Length})
	// Output:
	// explain tick=37 step=collide cause=unstable differing_fields=5 reported_fields=3
	// field entity[62].Hull.Health a=2 b=1
	// field entity[9].Label a="two words" b=-
	// field game.Owners["ann"].Motto a="go" b=""
	// explain unavailable reason=length
}
