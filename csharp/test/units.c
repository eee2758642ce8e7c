/* This is Units.cs in C. It prints the microseconds of a tick, in the best of some rounds. */
#include "laige.h"
#include <time.h>

enum { UNITS = 1000, TICKS = 500 };

typedef struct {
    int32_t health, armour, target, state, flags, timer;
    float x, y, speed_x, speed_y;
} Unit;

static Unit units[UNITS];

static void visit(laige_visitor *v, const void *state) {
    for (const Unit *u = (const Unit *)state; u < units + UNITS; u++) {
        laige_enter_at(v, "units", u - units);
        LAIGE_FIELD(v, u, health);
        LAIGE_FIELD(v, u, armour);
        LAIGE_FIELD(v, u, target);
        LAIGE_FIELD(v, u, state);
        LAIGE_FIELD(v, u, flags);
        LAIGE_FIELD(v, u, timer);
        LAIGE_FIELD(v, u, x);
        LAIGE_FIELD(v, u, y);
        LAIGE_FIELD(v, u, speed_x);
        LAIGE_FIELD(v, u, speed_y);
        laige_leave(v);
    }
}

int main(void) {
    laige_box *box = laige_box_new(visit, units, NULL);
    double least = 1e9;
    for (int round = 0; round < 20; round++) {
        clock_t began = clock();
        for (int tick = 0; tick < TICKS; tick++) {
            laige_box_begin(box, NULL, 0);
            for (int i = tick % 8; i < UNITS; i += 8) {
                units[i].x += 0.37f;
                units[i].timer++;
            }
            laige_box_end(box);
        }
        double took = (double)(clock() - began) / CLOCKS_PER_SEC * 1e6 / TICKS;
        least = took < least ? took : least;
    }
    printf("%f\n", least);
    laige_box_free(box);
    return 0;
}
