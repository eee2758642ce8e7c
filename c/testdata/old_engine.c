/* This engine is older than <stdbool.h>, and prints whenever it likes. */
#define bool int

#define LAIGE_NO_STDBOOL
#include "laige.h"

typedef enum { false, true } boolean;

/* This compiles only if the header has given bool back. */
typedef char bool_is_ours[sizeof(bool) == sizeof(int) ? 1 : -1];

static void visit(laige_visitor *v, const void *state) {
    (void)v;
    (void)state;
}

static int play(int argc, char **argv) {
    laige_run run;
    laige_open(&run, argc, argv, 1, visit, NULL);
    while (laige_next(&run)) {
        puts("tick");
    }
    return laige_close(&run);
}

int main(int argc, char **argv) {
    puts("loading");
    int first = play(argc, argv);
    int second = play(argc, argv);
    puts("bye");
    return first + second;
}
