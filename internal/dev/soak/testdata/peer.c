/* With the argument "host", this program has the three players of a match, and takes a command on each line:
 * a verb, a player, a number and a word. Without it, it is the scenario of their game. */
#include "laige.h"

typedef struct { uint32_t sum, level, gold; } State;
typedef struct { State now, past[4096]; uint64_t tick; laige_box *box; } Player;
enum { PLAYERS = 3, WRONG_STEP = 1, STRAY_WRITE = 2 };

static void visit(laige_visitor *v, const void *state) {
    const State *s = (const State *)state;
    LAIGE_FIELD(v, s, sum);
    LAIGE_FIELD(v, s, level);
    LAIGE_FIELD(v, s, gold);
}

static void play(State *s, const unsigned char *input, size_t size) {
    for (size_t i = 0; i < size; i++) {
        s->sum = s->sum * 31 + input[i] + s->level;
    }
}

static size_t save(void *state, void *to, size_t room) {
    if (room >= sizeof(State)) {
        memcpy(to, state, sizeof(State));
    }
    return sizeof(State);
}

static bool load(void *state, const void *from, size_t size) {
    if (size == sizeof(State)) {
        memcpy(state, from, size);
    }
    return size == sizeof(State);
}

static void decode(void *to, const char *hex) {
    for (unsigned byte, i = 0; hex[2 * i] && sscanf(hex + 2 * i, "%2x", &byte) == 1; i++) {
        ((unsigned char *)to)[i] = (unsigned char)byte;
    }
}

/* The word has each player's key, and then the fault. */
static void step(Player *p, uint32_t level, const char *word) {
    unsigned char input[PLAYERS + 1] = {0};
    decode(input, word);
    p->now.level = level > 0 ? level : p->now.level;
    p->now.gold += input[PLAYERS] == STRAY_WRITE;
    laige_box_begin(p->box, input, PLAYERS);
    play(&p->now, input, PLAYERS);
    p->now.sum += input[PLAYERS] == WRONG_STEP;
    laige_box_step(p->box, "play");
    laige_box_end(p->box);
    p->past[++p->tick] = p->now;
}

static void obey(Player *p, const char *verb, uint64_t number, const char *word) {
    if (strcmp(verb, "new") == 0) {
        laige_box_options options = {0, (size_t)number, 1 << 20, {NULL, NULL, NULL}, false};
        laige_box_free(p->box);
        memset(p, 0, sizeof *p);
        p->box = laige_box_new(visit, &p->now, &options);
    } else if (strcmp(verb, "step") == 0) {
        step(p, (uint32_t)number, word);
    } else if (strcmp(verb, "rewind") == 0) {
        p->now = p->past[p->tick = number];
        laige_box_rewind(p->box, number);
    } else if (strcmp(verb, "load") == 0) {
        decode(&p->now, word);
        p->past[p->tick = number] = p->now;
        laige_box_loaded(p->box, number, &p->now, sizeof p->now);
    } else if (strcmp(verb, "save") == 0) {
        for (size_t i = 0; i < sizeof(State); i++) {
            printf("%02x", ((const unsigned char *)&p->past[number])[i]);
        }
        puts("");
    } else if (strcmp(verb, "confirm") == 0) {
        printf("%" PRIu64 "\n", laige_box_confirm(p->box, number));
    } else if (strcmp(verb, "disagrees") == 0) {
        printf("%d\n", laige_box_disagrees(p->box, number, strtoull(word, NULL, 10)));
    } else {
        printf("%d\n", laige_box_save(p->box, word));
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    static Player players[PLAYERS];
    if (argc == 2 && strcmp(argv[1], "host") == 0) {
        char verb[16], word[1024];
        uint64_t number;
        for (int id; scanf("%15s %d %" SCNu64 " %1023s", verb, &id, &number, word) == 4;) {
            obey(&players[id], verb, number, word);
        }
        return 0;
    }
    State *s = &players[0].now;
    laige_run run;
    laige_open(&run, argc, argv, 1, visit, s);
    laige_saves(&run, save, load, s);
    while (laige_next(&run)) {
        play(s, run.input, run.input_size);
        laige_step(&run, "play");
    }
    return laige_close(&run);
}
