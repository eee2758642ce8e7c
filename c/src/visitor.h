/* ---- Visitors ---- */

/* A visitor either makes cells for a box, or turns each call into a record: a kind, a
 * name that ends in a 0, and a u64. For text and bytes that is a length, and the bytes
 * follow. The hash is that of the records, and the dump prints them. */
typedef struct {
    /* The next cell goes to next_, if that is not end_. The first five are NULL without a box. */
    laige_cell_ *next_, *end_;
    laige_dictionary_ *names_;
    laige_buffer_ *cells_;
    const char *error_;
    int depth_;

    uint64_t hash_;
    laige_buffer_ *records_; /* This is NULL if only the hash is wanted. */
    bool wants_addresses_;

    /* is_signless_ makes the hash count a whole number as a cell does. */
    bool is_signless_;
    bool has_claims_;

    /* A visitor with target_ gives the fields the values of those cells, up to target_end_. */
    const laige_cell_ *target_, *target_end_;

    laige_mark_log_ *marks_; /* This is NULL unless a box records a step. */
    laige_blocks_ *blocks_;  /* If this is NULL, large raw memory goes into the cells too. */
} laige_visitor;

/* A visit calls the functions below for each part of the state, in an order that
 * depends on nothing but the state. Leave out pointers, padding and timers. */
typedef void (*laige_visit)(laige_visitor *v, const void *state);

/* Only dumps have these records. An address comes before its field, and has the width as its name. */
enum { LAIGE_SECTION_ = 's', LAIGE_ADDRESS_ = '@' };

static inline laige_visitor laige_new_visitor_(laige_buffer_ *records) {
    laige_visitor v = {NULL, NULL, NULL, NULL, NULL, 0, LAIGE_FNV_OFFSET_, records, false, false, false, NULL, NULL, NULL, NULL};
    return v;
}

static inline void laige_emit_(laige_visitor *v, const void *data, size_t size) {
    v->hash_ = laige_fnv_(v->hash_, data, size);
    if (v->records_) {
        laige_append_(v->records_, data, size);
    }
}

static inline void laige_emit_record_(laige_visitor *v, int kind, const char *name, uint64_t value) {
    unsigned char bytes[9] = {(unsigned char)kind};
    laige_put_(bytes + 1, value, 8);
    laige_emit_(v, bytes, 1);
    laige_emit_(v, name, strlen(name) + 1);
    laige_emit_(v, bytes + 1, 8);
}

/* laige_make_room_ makes sure that so many more cells fit, or sets the visitor's error. */
LAIGE_APART_ bool laige_make_room_(laige_visitor *v, size_t count) {
    laige_buffer_ *b = v->cells_;
    b->size = v->next_ ? (size_t)(v->next_ - laige_cells_in_(b)) * sizeof *v->next_ : 0;
    if (!v->error_ && count > (LAIGE_MAX_CELL_BYTES_ - b->size) / sizeof *v->next_) {
        v->error_ = "the state has over 3,932,160 fields, where 8 raw bytes count as one";
    }
    if (!v->error_ && !laige_reserve_(b, count * sizeof *v->next_)) {
        v->error_ = "out of memory";
    }
    if (v->error_) {
        v->end_ = v->next_;
        return false;
    }
    v->next_ = laige_cells_in_(b) + laige_count_cells_(b);
    v->end_ = laige_cells_in_(b) + (b->capacity < LAIGE_MAX_CELL_BYTES_ ? b->capacity : LAIGE_MAX_CELL_BYTES_) / sizeof *v->next_;
    return true;
}

/* In a cell, a whole number is signed if it fits. Compilers disagree on the sign of an enum. */
LAIGE_HOT_ int laige_signless_(int kind, uint64_t value) { return kind == LAIGE_UINT_ && value >> 63 == 0 ? (int)LAIGE_INT_ : kind; }

LAIGE_HOT_ void laige_add_cell_(laige_visitor *v, int kind, uint64_t name, uint64_t value) {
    laige_cell_ *cell = v->next_++;
    cell->key = name | (uint64_t)laige_signless_(kind, value);
    cell->value = value;
}

/* laige_poke_ stores the low bytes of a value in a field. */
static inline void laige_poke_(const volatile void *address, size_t width, uint64_t value) {
    const uint8_t one = (uint8_t)value;
    const uint16_t two = (uint16_t)value;
    const uint32_t four = (uint32_t)value;
    const void *bytes[] = {NULL, &one, &two, NULL, &four, NULL, NULL, NULL, &value};
    if (width <= 8 && bytes[width]) {
        memcpy((void *)(uintptr_t)address, bytes[width], width);
    }
}

/* laige_take_target_ gives a field the value of the next target cell. The cells come from a
 * player's file, so it stops for good once the visit has left their order. */
static inline void laige_take_target_(laige_visitor *v, int kind, const char *name, uint64_t value, const volatile void *address, size_t width) {
    const laige_cell_ *cell = v->target_;
    bool is_number = address && kind != LAIGE_TEXT_ && kind != LAIGE_BYTES_;
    if (cell == v->target_end_ || cell->key >> 8 != laige_hash_name_(name) >> 8 || (!is_number && cell->value != value)) {
        v->target_ = v->target_end_;
        return;
    }
    if (cell->value != value) {
        laige_poke_(address, width, kind == LAIGE_BOOL_ ? cell->value != 0 : cell->value);
    }
    v->target_++;
}

/* laige_take_target_bytes_ follows that for text or raw memory. Text may be a literal, so it is left alone. */
static inline void laige_take_target_bytes_(laige_visitor *v, int kind, const unsigned char *bytes, size_t size) {
    for (size_t at = 0; at < size && v->target_ != v->target_end_; at += 8, v->target_++) {
        int count = size - at < 8 ? (int)(size - at) : 8;
        if (kind == LAIGE_BYTES_ && laige_get_(bytes + at, count) != v->target_->value) {
            laige_put_((unsigned char *)(uintptr_t)(bytes + at), v->target_->value, count);
        }
    }
}

LAIGE_APART_ void laige_take_slowly_(laige_visitor *v, int kind, const char *name, uint64_t value, const volatile void *address, size_t width) {
    if (v->target_) {
        laige_take_target_(v, kind, name, value, address, width);
        return;
    }
    if (v->cells_) {
        if (v->next_ != v->end_ || laige_make_room_(v, 1)) {
            laige_add_cell_(v, kind, laige_learn_name_(v->names_, name), value);
        }
        return;
    }
    if (v->wants_addresses_ && address) {
        const char digit[2] = {(char)('0' + width), 0};
        laige_emit_record_(v, LAIGE_ADDRESS_, digit, (uintptr_t)address);
    }
    laige_emit_record_(v, v->is_signless_ ? laige_signless_(kind, value) : kind, name, value);
}

/* laige_take_ takes one call of a visit, whose address may be NULL. For a literal name,
 * the compiler reduces a box's work to a comparison of a word or two. */
LAIGE_HOT_ void laige_take_(laige_visitor *v, int kind, const char *name, uint64_t value, const volatile void *address, size_t width) {
    if (v->next_ != v->end_) {
        const laige_recent_name_ *recent = &v->names_->recent[(uintptr_t)name % LAIGE_RECENT_NAMES_];
        size_t size = strlen(name) + 1;
        if (size == 1 || (size <= sizeof recent->text && memcmp(recent->text, name, size) == 0)) {
            laige_add_cell_(v, kind, size == 1 ? 0 : recent->hash, value);
            return;
        }
    }
    laige_take_slowly_(v, kind, name, value, address, width);
}

static inline void laige_take_bytes_(laige_visitor *v, int kind, const char *name, const void *data, size_t size, laige_changes *changes) {
    const unsigned char *bytes = (const unsigned char *)data;
    laige_take_(v, kind, name, size, data, 1);
    if (v->target_) {
        laige_take_target_bytes_(v, kind, bytes, size);
        return;
    }
    if (!v->cells_) {
        laige_emit_(v, data, size);
        return;
    }
    if (v->blocks_ && kind == LAIGE_BYTES_ && size >= LAIGE_LARGE_ && !v->error_) {
        laige_take_block_(v->blocks_, (size_t)(v->next_ - 1 - laige_cells_in_(v->cells_)), v->next_[-1].key, name, bytes, size, changes);
        return;
    }
    if (!laige_make_room_(v, laige_words_in_(size))) {
        return;
    }
    for (; size >= 8; size -= 8, bytes += 8) {
        laige_add_cell_(v, LAIGE_MORE_, 0, laige_get_word_(bytes));
    }
    if (size > 0) {
        laige_add_cell_(v, LAIGE_MORE_, 0, laige_get_(bytes, (int)size));
    }
}

LAIGE_HOT_ void laige_int_at_(laige_visitor *v, const char *name, int64_t value, const volatile void *address, size_t width) {
    laige_take_(v, LAIGE_INT_, name, (uint64_t)value, address, width);
}

LAIGE_HOT_ void laige_uint_at_(laige_visitor *v, const char *name, uint64_t value, const volatile void *address, size_t width) {
    laige_take_(v, LAIGE_UINT_, name, value, address, width);
}

LAIGE_HOT_ void laige_bool_at_(laige_visitor *v, const char *name, bool value, const volatile void *address, size_t width) {
    laige_take_(v, LAIGE_BOOL_, name, value, address, width);
}

LAIGE_HOT_ void laige_float_at_(laige_visitor *v, const char *name, float value, const volatile void *address, size_t width) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_take_(v, LAIGE_FLOAT_, name, bits, address, width);
}

LAIGE_HOT_ void laige_double_at_(laige_visitor *v, const char *name, double value, const volatile void *address, size_t width) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_take_(v, LAIGE_DOUBLE_, name, bits, address, width);
}

/* An integer of any width gives the same hash for the same value. */
LAIGE_HOT_API_ void laige_int(laige_visitor *v, const char *name, int64_t value) { laige_int_at_(v, name, value, NULL, 0); }

LAIGE_HOT_API_ void laige_uint(laige_visitor *v, const char *name, uint64_t value) { laige_uint_at_(v, name, value, NULL, 0); }

LAIGE_HOT_API_ void laige_bool(laige_visitor *v, const char *name, bool value) { laige_bool_at_(v, name, value, NULL, 0); }

/* Floats count by their bits, and two with other bits never print alike. */
LAIGE_HOT_API_ void laige_float(laige_visitor *v, const char *name, float value) { laige_float_at_(v, name, value, NULL, 0); }

LAIGE_HOT_API_ void laige_double(laige_visitor *v, const char *name, double value) { laige_double_at_(v, name, value, NULL, 0); }

/* laige_text takes a string that ends in a 0, and counts NULL as an empty one. */
LAIGE_API_ void laige_text(laige_visitor *v, const char *name, const char *value) {
    laige_take_bytes_(v, LAIGE_TEXT_, name, value, value ? strlen(value) : 0, NULL);
}

/* laige_string takes one with a size, which may have any bytes. */
LAIGE_API_ void laige_string(laige_visitor *v, const char *name, const char *value, size_t size) {
    laige_take_bytes_(v, LAIGE_TEXT_, name, value, size, NULL);
}

/* laige_bytes takes raw memory. Do not use it for a struct, whose padding may hold anything. */
LAIGE_API_ void laige_bytes(laige_visitor *v, const char *name, const void *data, size_t size) {
    laige_take_bytes_(v, LAIGE_BYTES_, name, data, size, NULL);
}

/* laige_changed_bytes is laige_bytes for large memory whose writes the game claims with laige_changed. A box compares
 * only those parts, and a scenario under a check verifies that no other has changed. Visit it before anything that
 * grows or shrinks: otherwise its part of the checksum is worked out again after each birth. */
LAIGE_API_ void laige_changed_bytes(laige_visitor *v, const char *name, const void *data, size_t size, laige_changes *changes) {
    v->has_claims_ = true;
    laige_take_bytes_(v, LAIGE_BYTES_, name, data, size, changes);
}

LAIGE_HOT_ void laige_open_scope_(laige_visitor *v, int kind, const char *name, int64_t index) {
    if (++v->depth_ > LAIGE_MAX_DEPTH_) {
        v->error_ = "the scopes nest over 256 deep, so a laige_enter may lack its laige_leave";
    }
    laige_take_(v, kind, name, (uint64_t)index, NULL, 0);
}

/* The fields up to the next laige_leave are called name.field. Scopes nest. */
LAIGE_HOT_API_ void laige_enter(laige_visitor *v, const char *name) { laige_open_scope_(v, LAIGE_ENTER_, name, 0); }

/* The fields up to the next laige_leave are called name[index].field, and one with the
 * name "" just name[index]. If the object has an ID, give that as its index: then
 * one that dies moves no other. */
LAIGE_HOT_API_ void laige_enter_at(laige_visitor *v, const char *name, int64_t index) { laige_open_scope_(v, LAIGE_ENTER_AT_, name, index); }

LAIGE_HOT_API_ void laige_leave(laige_visitor *v) {
    v->depth_ -= v->depth_ > 0;
    laige_take_(v, LAIGE_LEAVE_, "", 0, NULL, 0);
}

/* laige_visit_marks belongs in the visit of a game that has marks. It adds no field, and changes no hash. */
LAIGE_API_ void laige_visit_marks(laige_visitor *v, laige_marks *marks) {
    if (v->marks_ && marks) {
        laige_take_marks_(v->marks_, marks);
    }
}

static inline uint64_t laige_hash_(laige_visit visit, const void *state, bool is_signless) {
    laige_visitor v = laige_new_visitor_(NULL);
    v.is_signless_ = is_signless;
    visit(&v, state);
    return v.hash_;
}

/* laige_hash returns the hash of a state. It is the same on every platform and in
 * every release, so peers can exchange it. */
LAIGE_API_ uint64_t laige_hash(laige_visit visit, const void *state) { return laige_hash_(visit, state, false); }

/* laige_capture_ fills a buffer with the cells of a state, or returns why it cannot. The log and the blocks may be NULL. */
LAIGE_APART_ const char *laige_capture_(laige_visit visit, const void *state, laige_dictionary_ *names, laige_buffer_ *cells, laige_mark_log_ *marks, laige_blocks_ *blocks) {
    laige_visitor v = laige_new_visitor_(NULL);
    v.names_ = names;
    v.cells_ = cells;
    v.marks_ = marks;
    v.blocks_ = blocks;
    if (laige_make_room_(&v, 1)) {
        visit(&v, state);
    }
    /* This sets the buffer's size. */
    laige_make_room_(&v, 0);
    if (!v.error_ && names->text.failed) {
        return "there is no room for the names, of which there may be 4 MiB; give an object's ID to laige_enter_at, and not in a name or in the text key of a map";
    }
    return v.error_;
}
