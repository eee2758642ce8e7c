// Package replay records a game's input, plays it back, and finds where two
// plays differ. It reads and writes the logs of the C++ Laige engine.
//
// # By task
//
//   - Record a game: [Record], or [Create] for a rollback game.
//   - Save its hashes: [RecordOptions], or to any stream [WatchHashes].
//   - Load a log: [Open], [Parse]. Watch it: [NewPlayer], [Player.Seek].
//   - Check it against saved hashes: [Play], [OpenBaseline].
//   - Compare two logs: [Diff].
//   - Find state that snapshots miss: [SyncTest].
//   - Read and write the format over any stream: [NewReader], [NewWriter].
//   - Rescue a cut-off file: [Recover].
//
// Everything that plays a log takes the seed from the log and the rest of the
// config from the game, and returns an [*IdentityError] if they do not fit.
//
// # Format
//
// All numbers are little-endian.
//
//	header   "LGRP", u16 version = 1, u16 reserved = 0,
//	         u64 seed, u32 tick rate, u64 schema hash, u32 backend, u64 config hash
//	frame    u64 tick (1, 2, 3, ...), u32 length (at most 1 MiB), the input
//	trailer  u64 frame count, u64 FNV-1a of every byte before the trailer
//
// Version 2 is for a log that does not start from the state that Setup leaves.
// Its header is followed by a u32 length and a save, as
// [sim.Snapshot.MarshalBinary] makes it. Its frames count from 1 all the same.
//
// Version 3 is what [Record] writes for a game of edition 2. It is version 2, but the
// save may be empty, and checksums may come before a frame or the trailer. Each is a u64
// of all ones, a u32 16, a u64 count of frames, and the u64 checksum after those frames.
//
// There is one frame for each tick, and nothing follows the trailer. After n
// frames, a next u64 of n+1 starts a frame and one of n starts the trailer.
//
// A clean end is io.EOF. Any other is a [*FormatError], which also matches
// [ErrTruncated] if the file is a correct start of a log, perhaps followed by
// the zeros that a power cut leaves.
package replay
