/* A game with faults to choose from, for the scripts. FAULT names one, and without it the game is sound.
 *
 *     hive [flags]          a scenario
 *     hive MODE FILE        a player's loop with a box. MODE is live, whole, rollback, join, join-blind or short.
 *
 * A comment "fault: NAME" marks the line that a report on that fault must give. */
#include "laige.h"

typedef struct Bee {
    int32_t id, nectar, mood;
    float x;
    struct Bee *next;
} Bee;

typedef struct {
    uint32_t rng, tick;
    int32_t born, honey;
    unsigned char comb[400];
    Bee *first;
} Hive;

static bool has(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

static uint32_t roll(Hive *h) {
    h->rng = h->rng * 747796405u + 2891336453u;
    return h->rng >> 20;
}

static volatile uint32_t pitch;

static void buzz(Hive *h) {
    if (has("sound") && h->tick >= 30) {
        pitch = roll(h); /* fault: sound */
    }
}

/* Bees come from a pool, as in many engines, so that fresh memory holds what the script chooses. */
static Bee *new_bee(void) {
    Bee *bee = (Bee *)malloc(sizeof *bee);
    if (getenv("JUNK")) {
        static Bee pool[512];
        static int used;
        free(bee);
        bee = &pool[used++ % 512];
        if (used == 1) {
            memset(pool, atoi(getenv("JUNK")), sizeof pool);
        }
    }
    return bee;
}

static void free_bee(Bee *bee) {
    if (!getenv("JUNK")) {
        free(bee);
    }
}

static void hatch(Hive *h) {
    Bee *bee = new_bee();
    bee->id = ++h->born; /* fault: unset */
    bee->nectar = has("birth") && h->tick > 40 ? 2 : 1; /* fault: birth */
    bee->x = 0.1f * (float)(roll(h) % 50);
    if (!has("unset") || h->tick < 40) {
        bee->mood = 0;
    }
    bee->next = h->first;
    h->first = bee;
}

static void fly(Hive *h, int wind) {
    for (Bee *bee = h->first; bee; bee = bee->next) {
        bee->x = bee->x * 1.011f + (float)(wind + 1); /* fault: fused */
        bee->nectar += (int32_t)(roll(h) % 2);
        if (bee->id % 3 == 0) {
            buzz(h);
        }
    }
}

/* None of these is visited or saved. */
static int32_t deliveries, strongest_wind;
static uint32_t last_tick;

static void deliver(Hive *h, int wind) {
    for (Bee **link = &h->first; *link;) {
        Bee *bee = *link;
        if (bee->nectar < 25 && !(has("death") && h->tick == 35 && bee->id == 5)) {
            link = &bee->next;
            continue;
        }
        h->honey += bee->nectar >= 25;
        h->honey += has("static") && deliveries++ > 0;
        *link = bee->next;
        free_bee(bee);
    }
    strongest_wind = wind > strongest_wind ? wind : strongest_wind;
    h->honey += has("guess") && h->tick < 12 && strongest_wind > 0;
    h->honey += has("again") && h->tick <= last_tick;
    last_tick = h->tick;
    h->comb[h->tick % 400]++;
    if (has("comb") && h->tick == 20) {
        h->comb[321] = 9; /* fault: comb */
    }
}

static void visit(laige_visitor *v, const void *state) {
    const Hive *h = (const Hive *)state;
    int position = 0;
    LAIGE_FIELD(v, h, rng);
    LAIGE_FIELD(v, h, tick);
    laige_int(v, "born", h->born);
    laige_int(v, "honey", h->honey);
    laige_bytes(v, "comb", h->comb, sizeof h->comb);
    for (const Bee *bee = h->first; bee; bee = bee->next) {
        laige_enter_at(v, "bee", getenv("POSITIONS") ? position++ : bee->id);
        LAIGE_FIELD(v, bee, id);
        LAIGE_FIELD(v, bee, nectar);
        LAIGE_FIELD(v, bee, mood);
        LAIGE_FIELD(v, bee, x);
        laige_leave(v);
    }
}

static size_t save(void *context, void *to, size_t room) {
    const Hive *h = (const Hive *)context;
    size_t size = sizeof *h;
    for (const Bee *bee = h->first; bee; bee = bee->next) {
        size += sizeof *bee;
    }
    if (size <= room) {
        char *next = (char *)memcpy(to, h, sizeof *h) + sizeof *h;
        for (const Bee *bee = h->first; bee; bee = bee->next, next += sizeof *bee) {
            memcpy(next, bee, sizeof *bee);
        }
    }
    return size;
}

static bool load(void *context, const void *from, size_t size) {
    Hive *h = (Hive *)context;
    int32_t honey = h->honey;
    while (h->first) {
        Bee *bee = h->first;
        h->first = bee->next;
        free_bee(bee);
    }
    memcpy(h, from, sizeof *h);
    Bee **link = &h->first;
    for (size_t at = sizeof *h; at < size; at += sizeof(Bee), link = &(*link)->next) {
        *link = (Bee *)memcpy(new_bee(), (const char *)from + at, sizeof(Bee));
    }
    *link = NULL;
    h->honey = has("lossy") ? honey : h->honey;
    if (has("crash") && h->tick == 7) {
        fputs("hive: the save is bad\n", stderr);
        exit(3);
    }
    return !has("refuse");
}

typedef void (*Mark)(void *marker, const char *step);

static void mark_run(void *run, const char *step) { laige_step((laige_run *)run, step); }
static void mark_box(void *box, const char *step) { laige_box_step((laige_box *)box, step); }

/* The step "fly" comes twice, and on some ticks there is no step "hatch". */
static void play_tick(Hive *h, int wind, Mark mark, void *marker) {
    if (has("fatal-guess") && h->tick < 10 && wind > 0) {
        exit(4);
    }
    if (++h->tick % 4 == 1) {
        hatch(h);
        mark(marker, "hatch");
    }
    for (int half = 0; half < 2; half++) {
        if (half == 1) {
            fly(h, wind);
        }
        mark(marker, "fly");
    }
    deliver(h, wind);
    mark(marker, "deliver");
}

static unsigned char wind_at(uint32_t tick) { return tick > 15 && tick % 7 == 0 ? (unsigned char)(tick % 3 + 1) : 0; }

static uint64_t box_tick(Hive *h, laige_box *box, unsigned char wind, bool has_steps) {
    laige_box_begin(box, &wind, 1);
    play_tick(h, wind, mark_box, has_steps ? box : NULL);
    return laige_box_end(box);
}

static int play(Hive *h, const char *mode, const char *path) {
    static char saved[1 << 16];
    laige_box_options options = {7, 0, 0, {NULL, NULL, NULL}, strcmp(mode, "short") == 0};
    laige_box *box = laige_box_new(visit, h, &options);
    h->rng = 7;
    laige_box_note(box, "mode", "unknown");
    laige_box_note(box, "mode", mode);
    if (strncmp(mode, "join", 4) == 0) {
        while (h->tick < 10) {
            box_tick(h, NULL, wind_at(h->tick + 1), false);
        }
        size_t size = save(h, saved, sizeof saved);
        laige_box_loaded(box, h->tick, strcmp(mode, "join") == 0 ? saved : NULL, size);
    }
    while (h->tick < 400) {
        if (strcmp(mode, "rollback") == 0 && h->tick % 5 == 0) {
            size_t size = save(h, saved, sizeof saved);
            for (int guess = 0; guess < 3; guess++) {
                box_tick(h, box, 9, true);
            }
            load(h, saved, size);
            laige_box_rewind(box, h->tick);
        }
        box_tick(h, box, wind_at(h->tick + 1), strcmp(mode, "whole") != 0);
        h->first->mood += has("hover") && h->tick == 50;
        h->first->mood += has("late-hover") && h->tick == 390;
        h->honey += has("last-hover") && h->tick == 400;
    }
    bool is_saved = laige_box_save(box, path);
    if (!is_saved) {
        fprintf(stderr, "hive: %s\n", laige_box_error(box));
    }
    laige_box_free(box);
    return is_saved ? 0 : 2;
}

int main(int argc, char **argv) {
    /* The state is on the stack, whose addresses move with the environment. */
    Hive hive;
    memset(&hive, 0, sizeof hive);
    if (argc == 3 && argv[1][0] != '-') {
        return play(&hive, argv[1], argv[2]);
    }
    laige_run run;
    laige_open(&run, argc, argv, 90, visit, &hive);
    if (!has("no-saves")) {
        laige_saves(&run, save, load, &hive);
    }
    hive.rng = (uint32_t)run.identity.seed;
    puts("Hive 1.0");
    for (unsigned char wind = 0; laige_next_with(&run, &wind, 1); wind = wind_at(hive.tick + 1)) {
        play_tick(&hive, run.input_size > 0 ? run.input[0] : 0, mark_run, &run);
        if (getenv("LAST") && hive.tick == (uint32_t)atoi(getenv("LAST"))) {
            if (has("exit")) {
                exit(0);
            }
            break;
        }
    }
    return laige_close(&run);
}
