/* ---- Bytes ---- */

#define LAIGE_FNV_OFFSET_ UINT64_C(0xcbf29ce484222325)

static inline uint64_t laige_fnv_(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* Numbers are little-endian, in hashes and in logs, whatever the CPU. */
static inline void laige_put_(unsigned char *to, uint64_t value, int size) {
    for (int i = 0; i < size; i++) {
        to[i] = (unsigned char)(value >> 8 * i);
    }
}

static inline uint64_t laige_get_(const unsigned char *from, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++) {
        value |= (uint64_t)from[i] << 8 * i;
    }
    return value;
}

/* A buffer grows as needed. Once memory has run out, it stays failed. */
typedef struct {
    unsigned char *data;
    size_t size, capacity;
    bool failed;
} laige_buffer_;

static inline void laige_append_(laige_buffer_ *b, const void *data, size_t size) {
    if (b->failed || size == 0) {
        return;
    }
    if (size > b->capacity - b->size) {
        size_t capacity = 2 * b->capacity + size;
        void *grown = b->capacity < SIZE_MAX / 4 && size < SIZE_MAX / 4 ? realloc(b->data, capacity) : NULL;
        if (!grown) {
            b->failed = true;
            return;
        }
        b->data = (unsigned char *)grown;
        b->capacity = capacity;
    }
    memcpy(b->data + b->size, data, size);
    b->size += size;
}
