/* The speed baseline: the sim-tick game in plain C, with no engine and no log.
 * It prints the same hash stream, hashing one byte at a time.
 *
 *   cc -O3 -o simtick simtick.c && ./simtick 20000
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SLOTS 10000
#define MOVING 2000

static uint16_t generation[SLOTS];
static int32_t rows[MOVING][4]; /* x, y, vx, vy, by ascending slot */
static uint64_t generators[2][3];

static inline uint64_t feed_byte(uint64_t h, uint8_t b) { return (h ^ b) * UINT64_C(0x100000001b3); }

static inline uint64_t feed_word(uint64_t h, uint64_t w) {
    for (int i = 7; i >= 0; i--) h = feed_byte(h, (uint8_t)(w >> 8 * i));
    return h;
}

static uint64_t hash_state(uint64_t tick) {
    uint64_t h = feed_word(feed_word(UINT64_C(0xcbf29ce484222325), tick), SLOTS);
    for (uint32_t slot = 0; slot < SLOTS; slot++) h = feed_word(feed_word(h, slot), generation[slot]);

    const uint64_t archetype[] = {2, 1, 2, MOVING};
    for (int i = 0; i < 4; i++) h = feed_word(h, archetype[i]);
    const uint8_t *bytes = (const uint8_t *)rows; /* little-endian CPUs only */
    for (size_t i = 0; i < sizeof rows; i++) h = feed_byte(h, bytes[i]);

    for (int system = 0; system < 2; system++) {
        h = feed_word(feed_word(h, system + 1), 1);
        for (int i = 0; i < 3; i++) h = feed_word(h, generators[system][i]);
    }
    return h;
}

static void set_up(void) {
    const uint64_t stride = UINT64_C(0x9E3779B97F4A7C15);
    for (int system = 0; system < 2; system++) {
        uint64_t seed = generators[system][0] = 0x1F055EED + (system + 1) * stride;
        for (int i = 1; i < 3; i++) {
            uint64_t z = seed + i * stride;
            z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
            z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
            generators[system][i] = z ^ (z >> 31);
        }
    }
    for (int slot = 0; slot < SLOTS; slot++) generation[slot] = 1;
    for (int row = 0; row < MOVING; row++) {
        int n = MOVING - 1 - row; /* the first entity has the highest slot */
        const int32_t whole[4] = {n / 50 % 50 - 25, n % 50, n % 7 - 3, n % 11 - 5};
        for (int i = 0; i < 4; i++) rows[row][i] = whole[i] * 65536;
    }
}

static void move(void) {
    for (int row = 0; row < MOVING; row++)
        for (int axis = 0; axis < 2; axis++) {
            int64_t at = (int64_t)rows[row][axis] + rows[row][axis + 2];
            rows[row][axis] = at < INT32_MIN ? INT32_MIN : at > INT32_MAX ? INT32_MAX : (int32_t)at;
        }
}

int main(int argc, char **argv) {
    uint64_t last = argc > 1 ? strtoull(argv[1], NULL, 10) : 4000;
    set_up();
    for (uint64_t tick = 0; tick <= last; tick++, move()) printf("%" PRIu64 " %016" PRIx64 "\n", tick, hash_state(tick));
    return 0;
}
