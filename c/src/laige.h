/* laige.h names the tick, the step, the field and the line at which two runs of a C or
 * C++ engine part. It is C99, and has no file to compile or link.
 *
 * Write one function that visits your state. Everything else goes through it:
 *
 *     static void visit(laige_visitor *v, const void *state) {
 *         const Game *g = (const Game *)state;
 *         LAIGE_FIELD(v, g, score);
 *         for (const Unit *u = g->units; u; u = u->next) {
 *             laige_enter_at(v, "unit", u->id);
 *             LAIGE_FIELD(v, u, x);                    // unit[3].x
 *             laige_leave(v);
 *         }
 *     }
 *
 * The shipped game keeps a black box, and saves it when a peer's checksum differs:
 *
 *     laige_box_options options = {0};
 *     options.seed = seed;
 *     laige_box *box = laige_box_new(visit, &game, &options);
 *     setup(&game, seed);
 *     while (playing) {
 *         laige_box_begin(box, input, size);
 *         move(&game, input, size);
 *         laige_box_step(box, "move");
 *         send_to_peers(laige_box_end(box));
 *     }
 *     laige_box_save(box, "player.lgbox");
 *     laige_box_free(box);
 *
 * A scenario is the same game without its window, for laige-detcheck to run:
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
 * It prints a hash for each tick. It takes --ticks N, --seed N, --log FILE to play a log,
 * --replay FILE to record one, and --blackbox FILE. It refuses --expect and --hashes, and
 * leaves other flags to the game.
 *
 * Names that end in _ are private. These macros can be defined before the #include:
 *
 *     LAIGE_NO_POSIX    Use only the standard library, also on Unix.
 *     LAIGE_NO_STDBOOL  Leave out <stdbool.h>, for an engine with its own true or bool.
 *     LAIGE_LIBRARY     Export the functions, for a library that another language can call. */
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

#include "cells.h"

#include "marks.h"
#include "blocks.h"

#include "visitor.h"

#include "batch.h"
#include "field.h"

#include "float.h"

#include "dump.h"

#include "reader.h"

#include "file.h"

#include "draft.h"

#include "writer.h"

#include "change.h"

#include "journal.h"

#include "window.h"

#include "match.h"

#include "notes.h"

#include "mode.h"

#include "box.h"

#include "build.h"

#include "sink.h"

#include "boxfile.h"

#include "scenario.h"

#include "flags.h"

#include "hooks.h"

#include "drive.h"

#include "protocol.h"

#include "locate.h"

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
