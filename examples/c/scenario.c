/* A scenario in C, with no Laige code in it: eight balls under gravity. It
 * prints a hash for each tick and speaks the step protocol, which is all that
 * laige-detcheck --explain needs of any engine.
 *
 *   cc -o scenario scenario.c
 *   laige-detcheck --run-a=./scenario --run-b=./scenario --arg-b=--bug --explain
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BALLS = 8, TICKS = 100, STEPS = 2 };

typedef struct { int32_t height[BALLS], speed[BALLS]; } State;

static int bug;

static void fall(State *s) {
    for (int i = 0; i < BALLS; i++) s->height[i] += s->speed[i] -= 3;
}

static void bounce(State *s) {
    for (int i = 0; i < BALLS; i++) {
        if (s->height[i] >= 0) continue;
        s->height[i] = 0;
        s->speed[i] = -s->speed[i];
        /* The two ways to take off an eighth round differently. */
        s->speed[i] = bug ? s->speed[i] * 7 / 8 : s->speed[i] - s->speed[i] / 8;
    }
}

static const struct { const char *label; void (*run)(State *); } steps[STEPS] = {{"fall", fall}, {"bounce", bounce}};

/* Any hash will do, if it covers everything that the dump prints. */
static uint64_t hash(const State *s) {
    uint64_t h = 0xcbf29ce484222325;
    for (int i = 0; i < BALLS; i++) {
        h = (h ^ (uint32_t)s->height[i]) * 0x100000001b3;
        h = (h ^ (uint32_t)s->speed[i]) * 0x100000001b3;
    }
    return h;
}

static void print_section(const char *label, const State *s) {
    printf("step %s\n", label);
    for (int i = 0; i < BALLS; i++)
        printf("ball[%d].height %" PRId32 "\nball[%d].speed %" PRId32 "\n", i, s->height[i], i, s->speed[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    const char *step = getenv("LAIGE_STEP");
    int stepping = step && strcmp(step, "1") == 0;
    bug = argc > 1 && strcmp(argv[1], "--bug") == 0;

    State now = {{0}, {0}}, after[STEPS];
    for (int i = 0; i < BALLS; i++) now.height[i] = 500 + 100 * i;

    if (stepping) puts("laige-step 1");
    for (int tick = 0; tick <= TICKS; tick++) {
        /* Keep each step's result: running the tick again could reroll a flaky bug. */
        for (int i = 0; tick > 0 && i < STEPS; i++) {
            steps[i].run(&now);
            after[i] = now;
        }
        printf("%d %016" PRIx64 "\n", tick, hash(&now));
        if (!stepping) continue;

        char command[16];
        fflush(stdout);
        if (!fgets(command, sizeof command, stdin)) break;
        if (strncmp(command, "dump", 4) == 0) {
            if (tick == 0) print_section("setup", &now);
            for (int i = 0; tick > 0 && i < STEPS; i++) print_section(steps[i].label, &after[i]);
            break;
        }
    }
    return fflush(stdout) != 0;
}
