/* ---- Cells ---- */

/* These are the kinds of a visit's calls. Hashes and files store them. */
enum {
    LAIGE_INT_ = 'i', LAIGE_UINT_ = 'u', LAIGE_BOOL_ = 'b', LAIGE_FLOAT_ = 'f', LAIGE_DOUBLE_ = 'd',
    LAIGE_TEXT_ = 't', LAIGE_BYTES_ = 'x', LAIGE_MORE_ = '+', LAIGE_ENTER_ = '{', LAIGE_ENTER_AT_ = '[', LAIGE_LEAVE_ = '}'
};

/* A box keeps each call as a cell. Its key is the name's hash, with the kind as the low
 * byte. Text and raw memory go on in cells of the kind LAIGE_MORE_, eight bytes in each. */
typedef struct {
    uint64_t key, value;
} laige_cell_;

static inline laige_cell_ *laige_cells_in_(const laige_buffer_ *b) { return (laige_cell_ *)(void *)b->data; }

static inline size_t laige_count_cells_(const laige_buffer_ *b) { return b->size / sizeof(laige_cell_); }

static inline int laige_kind_of_(const laige_cell_ *cell) { return (int)(cell->key & 0xff); }

/* laige_mix_ returns what a cell adds to the checksum. Its number counts from 1. Each is mixed by itself, so that the CPU can work on several at once. */
LAIGE_HOT_ uint64_t laige_mix_(uint64_t number, uint64_t key, uint64_t value) {
    uint64_t x = (key + number * UINT64_C(0x9e3779b97f4a7c15)) ^ value;
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* laige_sum_cells_ adds up some that follow a number of others. */
static inline uint64_t laige_sum_cells_(const laige_cell_ *cells, size_t count, uint64_t before) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += laige_mix_(before + 1 + i, cells[i].key, cells[i].value);
    }
    return sum;
}

#if defined(__x86_64__) && defined(__linux__) && (__GNUC__ >= 7 || defined(__clang__)) && !defined(LAIGE_NO_POSIX)
#define LAIGE_AVX512_
/* laige_sum_eights_ is laige_sum_words_ for a count that eight divides. It is three times as fast. */
static __attribute__((noinline, unused, target("avx512f,avx512dq"))) uint64_t laige_sum_eights_(const unsigned char *bytes, size_t count, uint64_t before) {
    typedef uint64_t laige_eight_ __attribute__((vector_size(64)));
    const laige_eight_ first = {1, 2, 3, 4, 5, 6, 7, 8};
    laige_eight_ sum = first - first, keys = (first + before) * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)LAIGE_MORE_, x;
    for (size_t i = 0; i < count; i += 8, keys += 8 * UINT64_C(0x9e3779b97f4a7c15)) {
        memcpy(&x, bytes + 8 * i, sizeof x);
        x ^= keys;
        x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
        sum += x ^ x >> 31;
    }
    return sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7];
}
#endif

/* laige_sum_words_ is laige_sum_cells_ for the cells that some raw memory would take. */
LAIGE_APART_ uint64_t laige_sum_words_(const unsigned char *bytes, size_t count, uint64_t before) {
    uint64_t sum = 0;
    size_t done = 0;
#ifdef LAIGE_AVX512_
    if (__builtin_cpu_supports("avx512dq")) {
        done = count - count % 8;
        sum = laige_sum_eights_(bytes, done, before);
    }
#endif
    for (size_t i = done; i < count; i++) {
        sum += laige_mix_(before + 1 + i, LAIGE_MORE_, laige_get_word_(bytes + 8 * i));
    }
    return sum;
}

/* laige_checksum_ is never 0. */
static inline uint64_t laige_checksum_(const laige_buffer_ *b) {
    uint64_t sum = laige_sum_cells_(laige_cells_in_(b), laige_count_cells_(b), 0);
    return sum > 0 ? sum : 1;
}

/* The tools read no larger state, and none that nests deeper. */
#define LAIGE_MAX_CELL_BYTES_ ((size_t)60 << 20)
#define LAIGE_MAX_NAME_BYTES_ ((size_t)4 << 20)
enum { LAIGE_MAX_DEPTH_ = 256 };

/* A recent name saves hashing it again. It is found by its address, and checked by its
 * text, because a game may build many names in one buffer. */
typedef struct {
    uint64_t hash;
    /* lasting is the address of the name, if that is known to keep its text. */
    const char *lasting;
    char text[40];
} laige_recent_name_;

enum { LAIGE_RECENT_NAMES_ = 2048 };

/* A dictionary has each name that a visit has used. */
typedef struct {
    /* text has them in a row, each with its 0. */
    laige_buffer_ text;

    /* table is a hash table of so many hashes, in which 0 is a free place. */
    laige_buffer_ table;
    size_t count;

    laige_recent_name_ recent[LAIGE_RECENT_NAMES_];
} laige_dictionary_;

/* laige_place_of_ returns the place that has a hash, or the free one where it belongs. */
static inline uint64_t *laige_place_of_(const laige_buffer_ *table, uint64_t hash) {
    uint64_t *places = (uint64_t *)(void *)table->data;
    size_t mask = table->size / sizeof *places - 1;
    size_t i = (size_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;
    while (places[i] != 0 && places[i] != hash) {
        i = (i + 1) & mask;
    }
    return &places[i];
}

static inline bool laige_grow_table_(laige_buffer_ *table) {
    const uint64_t *old = (const uint64_t *)(const void *)table->data;
    size_t size = table->size > 0 ? 2 * table->size : 1024 * sizeof *old;
    laige_buffer_ grown = laige_new_buffer_(table->allocator);
    if (!laige_reserve_(&grown, size)) {
        return false;
    }
    memset(grown.data, 0, size);
    grown.size = size;
    for (size_t i = 0; i < table->size / sizeof *old; i++) {
        if (old[i] != 0) {
            *laige_place_of_(&grown, old[i]) = old[i];
        }
    }
    laige_free_buffer_(table);
    *table = grown;
    return true;
}

/* laige_hash_name_ returns a key without its kind. That of the empty name is 0. */
static inline uint64_t laige_hash_name_(const char *name) { return (laige_fnv_(LAIGE_FNV_OFFSET_, name, strlen(name)) ^ LAIGE_FNV_OFFSET_) & ~UINT64_C(0xff); }

/* laige_learn_name_ returns the same. If there is no room for a new name, the dictionary's text has failed. */
static inline uint64_t laige_learn_name_(laige_dictionary_ *d, const char *name) {
    size_t size = strlen(name) + 1;
    uint64_t hash = laige_hash_name_(name);
    if (hash == 0 || d->text.failed) {
        return hash;
    }
    if (d->count >= d->table.size / sizeof hash / 2 && !laige_grow_table_(&d->table)) {
        d->text.failed = true;
        return hash;
    }
    uint64_t *place = laige_place_of_(&d->table, hash);
    if (*place == 0) {
        d->text.failed = size > LAIGE_MAX_NAME_BYTES_ - d->text.size;
        laige_append_(&d->text, name, size);
        d->count++;
        *place = hash;
    }
    laige_recent_name_ *recent = &d->recent[(uintptr_t)name % LAIGE_RECENT_NAMES_];
    if (size <= sizeof recent->text) {
        memcpy(recent->text, name, size);
        recent->hash = hash;
        recent->lasting = NULL;
    }
    return hash;
}
