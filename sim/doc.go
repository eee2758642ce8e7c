// Package sim runs deterministic games: the same seed and input give the same
// state, bit for bit, on every platform. With [EditionCPP], a game follows the
// C++ Laige engine's rules and hashes.
//
// A [Game] is a [Config] and a Setup function. Setup runs once for each
// [World], and several worlds of one game may live in one process, so keep
// all state in the world and all handles in Setup's closures.
//
// # By task
//
//   - Declare data: [Register], and [Singleton] for scores and timers.
//   - Keep ordinary Go values, or a whole game, in the world: [Track], [TrackVia].
//   - Make and change entities: [World.Create], [World.Destroy],
//     [Component.Set], [Component.Remove].
//   - Do the same from inside a loop: [World.CreateLater],
//     [World.DestroyLater], [Component.SetLater], [Component.RemoveLater].
//   - Loop over entities: [Component.All], [Join2], [Join3], [Join4],
//     [Component.Without].
//   - Add behaviour: [World.AddSystem], [World.SetHooks].
//   - Read input: [Tick], [PackInputs], [PlayerInput], [World.ReadEntity].
//   - Run: [NewEngine], then [Engine.Step] from your own loop, or [Engine.Run].
//   - Draw: [Engine.World], [Lookup].
//   - Roll back: [Engine.Snapshot], [Engine.Restore], or with your own saves [Engine.Rewind].
//   - Save, resume and join late: [Snapshot.MarshalBinary], [Snapshot.UnmarshalBinary].
//   - Compare: [World.Checksum], [World.Hash], [Diff], [World.Fields].
//
// # Errors
//
// Bad data and exhausted budgets are errors that match one of four codes,
// such as [ErrBudgetExhausted], with [errors.Is]. Misuse panics, and the doc
// comment says so. A panic in Setup, a system or a hook comes back from the
// engine as a [TickError].
//
// An engine and its world belong to one goroutine at a time, even for reading.
package sim
