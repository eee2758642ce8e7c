/* Times a box of laige.h over 8,000 fields, against laige_hash of them. It prints
 * the microseconds of a hash, of a visit by the box, and of a tick's end, which is a visit
 * and the checksum, and then how often the box allocated in those ticks. */
#include "laige.h"
#include <time.h>

enum { UNITS = 800, TICKS = 500, STEPS = 8, ROUNDS = 7 };

typedef struct {
    int32_t id, health, armour, target, state, timer;
    float x, y, speed_x, speed_y;
    uint32_t flags;
} Unit;

static Unit units[UNITS];
static int32_t born;
static long allocations;

static void visit(laige_visitor *v, const void *state) {
    for (const Unit *u = (const Unit *)state; u < units + UNITS; u++) {
        laige_enter_at(v, "unit", u->id);
        LAIGE_FIELD(v, u, health);
        LAIGE_FIELD(v, u, armour);
        LAIGE_FIELD(v, u, target);
        LAIGE_FIELD(v, u, state);
        LAIGE_FIELD(v, u, timer);
        LAIGE_FIELD(v, u, x);
        LAIGE_FIELD(v, u, y);
        LAIGE_FIELD(v, u, speed_x);
        LAIGE_FIELD(v, u, speed_y);
        LAIGE_FIELD(v, u, flags);
        laige_leave(v);
    }
}

/* Each step moves some of the units. In the first, one dies and another is born. */
static void play(int tick, int step) {
    for (int i = step; i < UNITS; i += 2 * STEPS) {
        units[i].x += 0.37f;
        units[i].timer++;
    }
    if (step == 0) {
        int dead = tick * 7 % UNITS;
        memmove(units + dead, units + dead + 1, (size_t)(UNITS - 1 - dead) * sizeof *units);
        units[UNITS - 1].id = ++born;
    }
}

static void *allocate(void *context, size_t size) {
    (void)context;
    allocations++;
    return malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e6 + (double)t.tv_nsec / 1e3;
}

static void keep_least(double *least, double value) { *least = value < *least ? value : *least; }

int main(void) {
    laige_box_options options = {0, 0, 0, {allocate, release, NULL}, false};
    laige_box *box = laige_box_new(visit, units, &options);
    double hash = 1e9, visits = 1e9, end = 1e9;
    volatile uint64_t sum = 0;
    for (int i = 0; i < UNITS; i++) {
        units[i].id = ++born;
    }
    for (int round = 0; round < ROUNDS; round++) {
        double hashing = 0, stepping = 0, ending = 0;
        /* The first round fills the buffers. */
        allocations = round == 1 ? 0 : allocations;
        for (int tick = 0; tick < TICKS; tick++) {
            laige_box_begin(box, NULL, 0);
            for (int step = 0; step < STEPS; step++) {
                play(tick, step);
                double began = now();
                laige_box_step(box, "step");
                stepping += now() - began;
            }
            double began = now();
            sum = laige_box_end(box);
            ending += now() - began;
            began = now();
            sum = laige_hash(visit, units);
            hashing += now() - began;
        }
        keep_least(&hash, hashing / TICKS);
        keep_least(&visits, stepping / TICKS / STEPS);
        keep_least(&end, ending / TICKS);
    }
    printf("%f %f %f %ld\n", hash, visits, end, allocations);
    laige_box_free(box);
    return sum == 0;
}
