/* ---- Bytes ---- */

#define LAIGE_FNV_OFFSET_ UINT64_C(0xcbf29ce484222325)

static inline uint64_t laige_fnv_(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* Numbers are little-endian, in hashes and in files, whatever the CPU. */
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

/* laige_get_word_ is laige_get_ of 8 bytes, in the form that compilers turn into one load. */
static inline uint64_t laige_get_word_(const unsigned char *b) {
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

enum { LAIGE_MAX_VARINT_ = 10 };

/* laige_put_varint_ returns the end of what it has written. */
static inline unsigned char *laige_put_varint_(unsigned char *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *to++ = (unsigned char)(value | 0x80);
    }
    *to++ = (unsigned char)value;
    return to;
}

/* laige_take_varint_ reads a size that this process has written, and moves past it. */
static inline size_t laige_take_varint_(const unsigned char **from) {
    size_t value = 0;
    for (int shift = 0;; shift += 7) {
        unsigned char byte = *(*from)++;
        value |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

/* An allocator stands in for malloc and free. Its memory must be aligned as malloc's
 * is, and it may return NULL. One without functions means malloc and free. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} laige_allocator;

static inline void *laige_allocate_(const laige_allocator *a, size_t size) {
    return a && a->allocate ? a->allocate(a->context, size) : malloc(size);
}

static inline void laige_release_(const laige_allocator *a, void *memory) {
    if (!a || !a->allocate) {
        free(memory);
    } else if (memory && a->release) {
        a->release(a->context, memory);
    }
}

/* A buffer grows as needed. Once memory has run out, it stays failed. */
typedef struct {
    unsigned char *data;
    size_t size, capacity;
    bool failed;
    const laige_allocator *allocator;
} laige_buffer_;

static inline laige_buffer_ laige_new_buffer_(const laige_allocator *allocator) {
    laige_buffer_ b = {NULL, 0, 0, false, allocator};
    return b;
}

LAIGE_APART_ void laige_free_buffer_(laige_buffer_ *b) {
    laige_release_(b->allocator, b->data);
    *b = laige_new_buffer_(b->allocator);
}

LAIGE_APART_ bool laige_grow_(laige_buffer_ *b, size_t more) {
    size_t capacity = b->capacity + b->capacity / 2 + more;
    void *grown = b->capacity < SIZE_MAX / 4 && more < SIZE_MAX / 4 ? laige_allocate_(b->allocator, capacity) : NULL;
    if (!grown) {
        b->failed = true;
        return false;
    }
    if (b->size > 0) {
        memcpy(grown, b->data, b->size);
    }
    laige_release_(b->allocator, b->data);
    b->data = (unsigned char *)grown;
    b->capacity = capacity;
    return true;
}

/* laige_reserve_ makes room for so many more bytes. */
static inline bool laige_reserve_(laige_buffer_ *b, size_t more) { return !b->failed && (more <= b->capacity - b->size || laige_grow_(b, more)); }

LAIGE_APART_ void laige_append_(laige_buffer_ *b, const void *data, size_t size) {
    if (size > 0 && laige_reserve_(b, size)) {
        memcpy(b->data + b->size, data, size);
        b->size += size;
    }
}

LAIGE_APART_ void laige_append_varint_(laige_buffer_ *b, uint64_t value) {
    unsigned char bytes[LAIGE_MAX_VARINT_];
    laige_append_(b, bytes, (size_t)(laige_put_varint_(bytes, value) - bytes));
}

LAIGE_APART_ void laige_append_word_(laige_buffer_ *b, uint64_t value) {
    unsigned char bytes[8];
    laige_put_(bytes, value, 8);
    laige_append_(b, bytes, 8);
}

/* laige_append_sized_ appends a length, and then the bytes. */
static inline void laige_append_sized_(laige_buffer_ *b, const void *data, size_t size) {
    laige_append_varint_(b, size);
    laige_append_(b, data, size);
}

/* laige_needs_escape_ reports whether a byte would break a line or a word. */
static inline bool laige_needs_escape_(unsigned char c) { return c <= ' ' || c == 0x7f || c == '\\'; }
