/* A scenario in C: eight balls under gravity, which a player can kick. With
 * laige.h, laige-detcheck finds where two runs of it part.
 *
 *   make
 *   laige-detcheck --run-a=./scenario --run-b=./scenario --arg-b=--bug --locate
 *   laige-detcheck --run-a=./scenario --sync-test
 *   ./scenario --bug --blackbox player.lgbox > /dev/null
 *   laige-detcheck --run-a=./scenario --box=player.lgbox
 */
#include "laige.h"

/* The game, which knows nothing of Laige. */

enum { BALLS = 8 };

typedef struct {
    int32_t height, speed;
} Ball;

typedef struct {
    Ball balls[BALLS];
    uint32_t bounces;
    float highest;
} Game;

static void setup(Game *g, uint64_t seed) {
    memset(g, 0, sizeof *g);
    for (int i = 0; i < BALLS; i++) {
        g->balls[i].height = 500 + 100 * i + (int32_t)(seed % 50);
    }
}

/* Each byte of the input kicks one ball. */
static void kick(Game *g, const unsigned char *input, size_t size) {
    for (size_t i = 0; i < size; i++) {
        g->balls[input[i] % BALLS].speed = 40;
    }
}

static void fall(Game *g) {
    for (Ball *b = g->balls; b < g->balls + BALLS; b++) {
        b->speed -= 3;
        b->height += b->speed;
        float metres = (float)b->height / 64;
        g->highest = metres > g->highest ? metres : g->highest;
    }
}

static void bounce(Game *g, bool bug) {
    for (Ball *b = g->balls; b < g->balls + BALLS; b++) {
        if (b->height < 0) {
            b->height = 0;
            /* The two ways to take off an eighth round differently. */
            b->speed = bug ? -b->speed * 7 / 8 : -b->speed + b->speed / 8;
            g->bounces++;
        }
    }
}

/* The glue. */

static void visit(laige_visitor *v, const void *state) {
    const Game *g = (const Game *)state;
    LAIGE_FIELD(v, g, bounces);
    LAIGE_FIELD(v, g, highest);
    for (int i = 0; i < BALLS; i++) {
        laige_enter_at(v, "ball", i);
        LAIGE_FIELD(v, &g->balls[i], height);
        LAIGE_FIELD(v, &g->balls[i], speed);
        laige_leave(v);
    }
}

/* This game has no pointers, so a copy is a save. */
static size_t save(void *game, void *to, size_t room) {
    if (room >= sizeof(Game)) {
        memcpy(to, game, sizeof(Game));
    }
    return sizeof(Game);
}

static bool load(void *game, const void *from, size_t size) {
    if (size == sizeof(Game)) {
        memcpy(game, from, size);
    }
    return size == sizeof(Game);
}

int main(int argc, char **argv) {
    bool bug = false;
    for (int i = 1; i < argc; i++) {
        bug = bug || strcmp(argv[i], "--bug") == 0;
    }
    static Game game;
    laige_run run;
    laige_open(&run, argc, argv, 100, visit, &game);
    laige_saves(&run, save, load, &game);
    setup(&game, run.identity.seed);

    /* A bot stands in for the player, and kicks a ball on every 25th tick. */
    unsigned char ball = 0;
    while (laige_next_with(&run, &ball, run.tick % 25 == 24)) {
        kick(&game, run.input, run.input_size);
        laige_step(&run, "kick");
        fall(&game);
        laige_step(&run, "fall");
        bounce(&game, bug);
        laige_step(&run, "bounce");
        ball = (unsigned char)game.bounces;
    }
    return laige_close(&run);
}
