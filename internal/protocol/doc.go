// Package protocol has both ends of the step protocol. docs/formats.md specifies version 1, in which a dump is text.
//
// [Serve] is the game's end. A [Program] is the checker's, and every check that runs another program uses it:
// for its hashes, to step a [Pair] to the tick where it parts, or to drive it as an [Engine].
//
// # Version 3
//
// The checker offers it in [OfferVariable], and the scenario answers [Greeting3]. If only one side does, the checker
// starts both again with version 1. A Go game's hashes are then checksums, and a dump is a black box of the one tick.
// All data goes as lines of base64 and then an empty line. There are three more commands: [Skip], [Stream] and [Drive].
//
// After [Drive], each command of drive.go is answered by some facts, and then by a tick's record of what the command
// changed. For a load or a new world, that is a write between ticks. A fact is a line of a name, a space and a value.
// Unknown facts are skipped.
//
// # Programs with cells
//
// A program that uses laige.h prints laige_hash, and has one world. For another, the checker starts another process.
// It takes [Play], [StepCommand], [Traits], [Marks], [Rewrite], [Export] and [Import], and [Save] and [Load] if it has snapshots.
//
// Under gdb, such a program gets a tick in LAIGE_LOCATE and a path in LAIGE_LOCATE_FILE. At the start of that tick and
// after each of its steps, it adds a section to the file, and calls laige_boundary_. A field that has an address gives
// it after its value, with its size in bytes and a letter for its kind.
//
// # Without the protocol
//
// A plain scenario may print only its hash stream, so the checker names a directory in LAIGE_CHECKSUMS. A Go game leaves
// a file there: a u64 checksum for each line, and then the XXH3-64 of the stream that it printed. A program with cells leaves
// the file "signless". For each line, that has the u64 hash, and a second one in which every whole number that fits counts as signed.
package protocol
