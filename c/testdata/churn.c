/* This program puts a box through a random match: births, deaths, moves, writes between
 * ticks, rollbacks and loads. It prints the last checksum of each tick, and saves the box.
 *
 *     churn SEED MAX_BYTES FILE [ALLOCATIONS]
 *
 * With the last argument, its allocator gives out only so many blocks. It then prints
 * how many the box asked for, and whether it was saved. From the seed 100 on, the state has large raw memory too. */
#include "laige.h"

enum { MOST_UNITS = 40, TICKS = 120, HISTORY = 16 };

typedef struct {
    int64_t id, hp;
    uint64_t dice;
    double x;
    int item_count, items[4];
    char name[24];
} Unit;

typedef struct {
    uint64_t tick;
    int64_t born;
    int count;
    size_t map_size;
    unsigned char map[100];
    Unit units[MOST_UNITS];
    size_t fog_size;
    unsigned char land[20003], fog[6000];
} World;

static uint64_t dice;
static bool is_large;
static laige_changes land_changes;

static int roll(int sides) {
    dice = dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((dice >> 33) % (uint64_t)sides);
}

static void visit(laige_visitor *v, const void *state) {
    const World *w = (const World *)state;
    LAIGE_FIELD(v, w, tick);
    for (const Unit *u = w->units; u < w->units + w->count; u++) {
        laige_enter_at(v, "unit", u->id);
        LAIGE_FIELD(v, u, hp);
        LAIGE_FIELD(v, u, dice);
        LAIGE_FIELD(v, u, x);
        laige_text(v, "name", u->name);
        for (int i = 0; i < u->item_count; i++) {
            /* One buffer holds many names. */
            char name[16];
            snprintf(name, sizeof name, "item%d", u->items[i]);
            laige_int(v, name, i);
        }
        laige_leave(v);
    }
    laige_bytes(v, "a name that is too long for the cache of recent ones", w->map, w->map_size);
    if (is_large) {
        laige_changed_bytes(v, "land", w->land, sizeof w->land, &land_changes);
        laige_bytes(v, "fog", w->fog, w->fog_size);
    }
    LAIGE_FIELD(v, w, born);
}

/* The fog is sometimes large enough to be a block, and sometimes not. */
static void change_large(World *w) {
    size_t at = (size_t)roll((int)sizeof w->land);
    w->land[at]++;
    laige_changed(&land_changes, at, 1);
    w->fog[roll((int)sizeof w->fog)]++;
    if (roll(40) == 0) {
        w->fog_size = 3000 + (size_t)roll(3000);
    }
}

static void change(World *w) {
    if (is_large && roll(2) == 0) {
        change_large(w);
    }
    int at = w->count > 0 ? roll(w->count) : 0, action = w->count > 0 ? roll(10) : 0;
    Unit *u = &w->units[at];
    if (action < 3 && w->count < MOST_UNITS) {
        memmove(u + 1, u, (size_t)(w->count++ - at) * sizeof *u);
        memset(u, 0, sizeof *u);
        u->id = ++w->born;
    } else if (action <= 3) {
        memmove(u, u + 1, (size_t)(--w->count - at) * sizeof *u);
    } else if (action == 4) {
        *u = w->units[--w->count];
    } else if (action == 5) {
        u->hp -= roll(300);
        u->dice = dice;
    } else if (action == 6) {
        u->x += roll(100) / 8.0;
    } else if (action == 7) {
        size_t size = (size_t)roll((int)sizeof u->name);
        memset(u->name, 'a' + roll(26), size);
        u->name[size] = 0;
    } else if (action == 8) {
        u->item_count = roll(5);
        int *item = &u->items[roll(4)];
        *item = roll(700);
    } else {
        w->map_size = (size_t)roll((int)sizeof w->map);
        w->map[roll((int)sizeof w->map)]++;
    }
}

static long asked, allowed = -1, held;

static void *allocate(void *context, size_t size) {
    (void)context;
    if (asked++ >= allowed && allowed >= 0) {
        return NULL;
    }
    held++;
    return malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    held--;
    free(memory);
}

static uint64_t play_tick(World *w, laige_box *box) {
    static const char *const steps[] = {"move", "two words", "move", ""};
    unsigned char input[2] = {(unsigned char)roll(2), 7};
    laige_box_begin(box, input, (size_t)roll(3));
    w->tick++;
    for (int step = roll(5); step < 4; step++) {
        for (int count = roll(4); count > 0; count--) {
            change(w);
        }
        laige_box_step(box, steps[step]);
    }
    change(w);
    return laige_box_end(box);
}

int main(int argc, char **argv) {
    static World world, history[HISTORY];
    static uint64_t checksums[TICKS + 1];
    laige_box_options options = {5, 50, (size_t)strtoul(argv[2], NULL, 10), {allocate, release, NULL}, false};
    allowed = argc > 4 ? atol(argv[4]) : -1;
    dice = strtoul(argv[1], NULL, 10);
    is_large = dice >= 100;
    laige_box *box = laige_box_new(visit, &world, &options);
    laige_box_note(box, "seed", argv[1]);
    uint64_t oldest = 0;
    while (world.tick < TICKS) {
        uint64_t checksum = play_tick(&world, box);
        checksums[world.tick] = checksum;
        history[world.tick % HISTORY] = world;
        oldest = world.tick >= oldest + HISTORY ? world.tick - HISTORY + 1 : oldest;
        uint64_t back = (uint64_t)roll(HISTORY);
        if (roll(12) == 0) {
            change(&world);
        }
        if (roll(12) == 0 && world.tick > oldest + back) {
            world = history[(world.tick - back) % HISTORY];
            laige_box_rewind(box, world.tick);
        }
        if (roll(300) == 0) {
            world = history[world.tick % HISTORY];
            oldest = world.tick;
            laige_box_loaded(box, world.tick, "save", 4);
        }
    }
    /* A tick that has not ended is left out. */
    laige_box_begin(box, NULL, 0);
    change(&world);
    laige_box_step(box, "unfinished");
    bool is_saved = laige_box_save(box, argv[3]);
    for (int tick = 1; tick <= TICKS && argc == 4; tick++) {
        uint64_t confirmed = laige_box_confirm(box, (uint64_t)tick);
        printf("%" PRIu64 "\n", confirmed == 0 || confirmed == checksums[tick] ? checksums[tick] : 0);
    }
    if (argc > 4) {
        printf("%ld %d\n", asked, is_saved);
    }
    if (!is_saved && !laige_box_error(box)) {
        return 1;
    }
    laige_box_free(box);
    return held != 0;
}
