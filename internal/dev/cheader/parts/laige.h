/* laige.h lets laige-detcheck name the tick, the step and the field at which two
 * runs of a C or C++ engine part. It is C99, and has no file to compile or link.
 *
 * Write one function that visits your state. It feeds both the hash and the dump,
 * so the two cannot disagree:
 *
 *     static void visit(laige_visitor *v, const void *state) {
 *         const Game *g = (const Game *)state;
 *         laige_int(v, "score", g->score);
 *         for (int i = 0; i < g->count; i++) {
 *             laige_enter_at(v, "unit", i);
 *             laige_float(v, "x", g->units[i].x);      // unit[3].x
 *             laige_leave(v);
 *         }
 *     }
 *
 * Then run the game without its window:
 *
 *     laige_run run;
 *     laige_open(&run, argc, argv, 600, visit, &game);
 *     setup(&game, run.identity.seed);
 *     while (laige_next(&run)) {
 *         move(&game, run.input, run.input_size);
 *         laige_step(&run, "move");
 *     }
 *     return laige_close(&run);
 *
 * That program prints a hash for each tick and speaks the step protocol. It takes
 * --ticks N, --seed N, --log FILE to play a log, and --replay FILE to record one.
 * It refuses --expect, --hashes and --blackbox, and leaves other flags to the game.
 *
 * A live game needs only laige_hash and the log writer. Names that end in _ are private.
 *
 * Two macros can be defined before the #include:
 *
 *     LAIGE_NO_POSIX    Use only the standard library, also on Unix.
 *     LAIGE_NO_STDBOOL  Leave out <stdbool.h>, for an engine with its own true or bool. */
#ifndef LAIGE_H
#define LAIGE_H

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(LAIGE_NO_STDBOOL)
#include <stdbool.h>
#elif !defined(__cplusplus)
/* The end of this file gives the three names back to the engine. */
#define LAIGE_BORROWS_BOOL_
#pragma push_macro("bool")
#pragma push_macro("true")
#pragma push_macro("false")
#undef bool
#undef true
#undef false
#define bool _Bool
#define true 1
#define false 0
#endif

/* C has only the old casts, and only the functions that MSVC calls deprecated. */
#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif
#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996)
#endif

#include "system.h"

#include "bytes.h"

#include "visitor.h"

#include "float.h"

#include "dump.h"

#include "reader.h"

#include "file.h"

#include "writer.h"

#include "run.h"

#ifdef _MSC_VER
#pragma warning(pop)
#endif
#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
#ifdef LAIGE_BORROWS_BOOL_
#pragma pop_macro("bool")
#pragma pop_macro("true")
#pragma pop_macro("false")
#endif

#endif
