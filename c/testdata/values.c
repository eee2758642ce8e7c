/* This is a scenario with a field of every kind. Each number in its arguments
 * gives the bits of one more float and one more double. */
#include "laige.h"

#include <fenv.h>

/* A game may use names that POSIX has too. */
enum stat { link, pause, close, open, read, stat, chmod, mkdir };

static int count;
static char **arguments;

static void visit(laige_visitor *v, const void *state) {
    (void)state;
    laige_int(v, "least", INT64_MIN);
    laige_uint(v, "two words\n", UINT64_MAX);
    laige_enter(v, "player");
    laige_bool(v, "alive", true);
    laige_text(v, "name", "a b\n\\");
    laige_text(v, "none", NULL);
    laige_enter_at(v, "grid", 2);
    laige_enter_at(v, "", -1);
    laige_bytes(v, "", "\0\377", 2);
    laige_leave(v);
    laige_leave(v);
    laige_text(v, "story", "0123456789012345678901234567890123456789012345678");
    laige_leave(v);
    laige_leave(v); /* One too many does no harm. */
    for (int i = 1; i < count; i++) {
        uint64_t bits = strtoull(arguments[i], NULL, 10);
        uint32_t high = (uint32_t)(bits >> 32);
        float narrow;
        double wide;
        memcpy(&narrow, &high, sizeof narrow);
        memcpy(&wide, &bits, sizeof wide);
        laige_enter_at(v, "number", i);
        laige_float(v, "float", narrow);
        laige_double(v, "double", wide);
        laige_leave(v);
    }
}

int main(int argc, char **argv) {
    laige_run run;
#ifdef ROUNDING
    fesetround(ROUNDING);
#endif
    count = argc;
    arguments = argv;
    laige_open(&run, argc, argv, 0, visit, NULL);
    return laige_close(&run);
}
