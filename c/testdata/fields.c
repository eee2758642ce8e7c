/* LAIGE_FIELD must give the hash of the function for each type, in C and in C++. */
#include "laige.h"

typedef enum { ASLEEP = -1, AWAKE } Mood;

typedef struct {
    bool alive;
    char letter;
    int8_t tiny;
    uint16_t wide;
    volatile long count;
    const uint64_t dice;
    Mood mood;
    float x;
    double y;
} Unit;

static void by_macro(laige_visitor *v, const void *state) {
    const Unit *u = (const Unit *)state;
    LAIGE_FIELD(v, u, alive);
    LAIGE_FIELD(v, u, letter);
    LAIGE_FIELD(v, u, tiny);
    LAIGE_FIELD(v, u, wide);
    LAIGE_FIELD(v, u, count);
    LAIGE_FIELD(v, u, dice);
    LAIGE_FIELD(v, u, mood);
    LAIGE_FIELD(v, u, x);
    LAIGE_VALUE(v, "height", u->y);
}

static void by_hand(laige_visitor *v, const void *state) {
    (void)state;
    laige_bool(v, "alive", true);
    laige_uint(v, "letter", 200);
    laige_int(v, "tiny", -3);
    laige_uint(v, "wide", 65535);
    laige_int(v, "count", -4);
    laige_uint(v, "dice", UINT64_MAX);
    laige_int(v, "mood", -1);
    laige_float(v, "x", 0.5f);
    laige_double(v, "height", 0.25);
}

int main(void) {
    Unit unit = {true, '\310', -3, 65535, -4, UINT64_MAX, ASLEEP, 0.5f, 0.25};
    return laige_hash(by_macro, &unit) != laige_hash(by_hand, NULL);
}
