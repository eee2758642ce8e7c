/* ---- Notes ---- */

/* A file holds no more notes, and none that is longer. The last is kept for the digest of the rest. */
enum { LAIGE_MAX_NOTES_ = 1024, LAIGE_MAX_NOTE_ = 4096 };

typedef struct {
    /* text has the names and values of count notes, each with its 0. */
    laige_buffer_ text;
    size_t count;

    /* rest has a cell for each note that found no room: a hash of its name, and one of its name and value. */
    laige_buffer_ rest;
} laige_notes_;

/* laige_fit_note_ copies text, or its start, its size and its hash. There is room for LAIGE_MAX_NOTE_ bytes and a 0. */
static inline void laige_fit_note_(char *to, const char *text) {
    enum { LAIGE_DIGEST_ROOM_ = 48 };
    size_t size = strlen(text), kept = (size_t)LAIGE_MAX_NOTE_ - (size_t)LAIGE_DIGEST_ROOM_;
    if (size <= LAIGE_MAX_NOTE_) {
        memcpy(to, text, size + 1);
        return;
    }
    memcpy(to, text, kept);
    snprintf(to + kept, LAIGE_DIGEST_ROOM_, "...%" PRIu64 ",%016" PRIx64, (uint64_t)size, laige_fnv_(LAIGE_FNV_OFFSET_, text, size));
}

static inline void laige_digest_note_(laige_notes_ *notes, const char *name, const char *value) {
    uint64_t key = laige_fnv_(LAIGE_FNV_OFFSET_, name, strlen(name) + 1);
    const laige_cell_ note = {key, laige_fnv_(key, value, strlen(value))};
    for (size_t i = 0; i < laige_count_cells_(&notes->rest); i++) {
        if (laige_cells_in_(&notes->rest)[i].key == key) {
            laige_cells_in_(&notes->rest)[i] = note;
            return;
        }
    }
    laige_append_(&notes->rest, &note, sizeof note);
}

static inline void laige_drop_note_(laige_notes_ *notes, const char *name) {
    for (size_t at = 0, size; at < notes->text.size; at += size) {
        char *old = (char *)notes->text.data + at;
        size = strlen(old) + 1;
        size += strlen(old + size) + 1;
        if (strcmp(old, name) == 0) {
            notes->text.size -= size;
            memmove(old, old + size, notes->text.size - at);
            notes->count--;
            return;
        }
    }
}

LAIGE_APART_ void laige_set_note_(laige_notes_ *notes, const char *whole_name, const char *whole_value) {
    char name[LAIGE_MAX_NOTE_ + 1], value[LAIGE_MAX_NOTE_ + 1];
    laige_fit_note_(name, whole_name);
    laige_fit_note_(value, whole_value);
    laige_drop_note_(notes, name);
    if (notes->count == LAIGE_MAX_NOTES_ - 1 || !laige_reserve_(&notes->text, strlen(name) + strlen(value) + 2)) {
        laige_digest_note_(notes, name, value);
        return;
    }
    laige_append_(&notes->text, name, strlen(name) + 1);
    laige_append_(&notes->text, value, strlen(value) + 1);
    notes->count++;
}
