/* ---- Visitors ---- */

/* A visitor turns each field into a record: a kind, a name that ends in a 0, and
 * a u64. For text and bytes that is a length, and the bytes follow. The hash is
 * that of the records, and the dump prints them. */
typedef struct {
    uint64_t hash_;
    laige_buffer_ *records_; /* This is NULL if only the hash is wanted. */
} laige_visitor;

/* A visit calls the functions below for each part of the state, in an order that
 * depends on nothing but the state. Leave out pointers, padding and timers. */
typedef void (*laige_visit)(laige_visitor *v, const void *state);

enum {
    LAIGE_INT_ = 'i', LAIGE_UINT_ = 'u', LAIGE_BOOL_ = 'b', LAIGE_FLOAT_ = 'f', LAIGE_DOUBLE_ = 'd',
    LAIGE_TEXT_ = 't', LAIGE_BYTES_ = 'x', LAIGE_ENTER_ = '{', LAIGE_ENTER_AT_ = '[', LAIGE_LEAVE_ = '}',
    LAIGE_SECTION_ = 's'
};

static inline void laige_emit_(laige_visitor *v, const void *data, size_t size) {
    v->hash_ = laige_fnv_(v->hash_, data, size);
    if (v->records_) {
        laige_append_(v->records_, data, size);
    }
}

static inline void laige_record_(laige_visitor *v, unsigned char kind, const char *name, uint64_t value) {
    unsigned char bytes[8];
    laige_put_(bytes, value, 8);
    laige_emit_(v, &kind, 1);
    laige_emit_(v, name, strlen(name) + 1);
    laige_emit_(v, bytes, 8);
}

/* An integer of any width gives the same hash for the same value. */
static inline void laige_int(laige_visitor *v, const char *name, int64_t value) {
    laige_record_(v, LAIGE_INT_, name, (uint64_t)value);
}

static inline void laige_uint(laige_visitor *v, const char *name, uint64_t value) {
    laige_record_(v, LAIGE_UINT_, name, value);
}

static inline void laige_bool(laige_visitor *v, const char *name, bool value) {
    laige_record_(v, LAIGE_BOOL_, name, value);
}

/* Floats count by their bits, and two with other bits never print alike. */
static inline void laige_float(laige_visitor *v, const char *name, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_record_(v, LAIGE_FLOAT_, name, bits);
}

static inline void laige_double(laige_visitor *v, const char *name, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_record_(v, LAIGE_DOUBLE_, name, bits);
}

/* laige_text takes a string that ends in a 0, and counts NULL as an empty one. */
static inline void laige_text(laige_visitor *v, const char *name, const char *value) {
    size_t size = value ? strlen(value) : 0;
    laige_record_(v, LAIGE_TEXT_, name, size);
    laige_emit_(v, value, size);
}

/* laige_bytes takes memory as one field. Do not use it for a struct, whose padding may hold anything. */
static inline void laige_bytes(laige_visitor *v, const char *name, const void *data, size_t size) {
    laige_record_(v, LAIGE_BYTES_, name, size);
    laige_emit_(v, data, size);
}

/* The fields up to the next laige_leave are called name.field, or name[index].field.
 * A field with the name "" is then called just name[index]. Scopes nest. */
static inline void laige_enter(laige_visitor *v, const char *name) { laige_record_(v, LAIGE_ENTER_, name, 0); }

static inline void laige_enter_at(laige_visitor *v, const char *name, int64_t index) {
    laige_record_(v, LAIGE_ENTER_AT_, name, (uint64_t)index);
}

static inline void laige_leave(laige_visitor *v) { laige_record_(v, LAIGE_LEAVE_, "", 0); }

/* laige_hash returns the hash of a state. It is the same on every platform and in
 * every release, so peers can exchange it. */
static inline uint64_t laige_hash(laige_visit visit, const void *state) {
    laige_visitor v = {LAIGE_FNV_OFFSET_, NULL};
    visit(&v, state);
    return v.hash_;
}
