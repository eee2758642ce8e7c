/* ---- The journal ---- */

/* A step is a label, a u32 length and a change. The first two labels come before a tick's
 * input. From LAIGE_FIRST_STEP_ on, they count the steps that the tick itself names. */
enum { LAIGE_BETWEEN_TICKS_, LAIGE_AFTER_RESTORE_, LAIGE_WHOLE_TICK_, LAIGE_FIRST_STEP_ };
enum { LAIGE_MAX_STEPS_ = 1024, LAIGE_MAX_LABEL_ = 1024 };

/* A journal keeps a copy of the state, and records what each step of one tick changes. */
typedef struct {
    laige_visit visit;
    const void *state;
    laige_dictionary_ names;
    laige_mark_log_ marks;

    /* shadow has the cells after the latest step. spare and scratch hold nothing for long. */
    laige_buffer_ shadow, spare, scratch;
    /* blocks has the large raw memory that the shadow lacks. */
    laige_blocks_ blocks;

    /* steps has those that changed something since the last tick. So many bytes came before this one's input. */
    laige_buffer_ steps;
    size_t writes_size;

    /* labels has the names of so many steps, each after its length. */
    laige_buffer_ input, labels;
    size_t label_count;

    /* A checker that follows each tick knows so many bytes of the names, and must hear of new ones. */
    bool tells_names;
    size_t names_told;
} laige_journal_;

/* laige_open_journal_ takes one that is all zeros. */
static inline void laige_open_journal_(laige_journal_ *j, laige_visit visit, const void *state, const laige_allocator *allocator) {
    j->visit = visit;
    j->state = state;
    j->names.text = j->names.table = j->marks.sites = j->marks.table = j->marks.runs = j->marks.ended = laige_new_buffer_(allocator);
    j->blocks.list = j->blocks.copies = j->blocks.edits = laige_new_buffer_(allocator);
    j->shadow = j->spare = j->scratch = j->steps = j->input = j->labels = laige_new_buffer_(allocator);
}

static inline void laige_close_journal_(laige_journal_ *j) {
    laige_buffer_ *buffers[] = {&j->names.text, &j->names.table, &j->shadow, &j->spare, &j->scratch, &j->steps, &j->input, &j->labels,
                                &j->marks.sites, &j->marks.table, &j->marks.runs, &j->marks.ended, &j->blocks.list, &j->blocks.copies, &j->blocks.edits};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        laige_free_buffer_(buffers[i]);
    }
}

/* laige_forget_tick_ makes ready for the next tick. */
static inline void laige_forget_tick_(laige_journal_ *j) {
    j->steps.size = j->writes_size = j->input.size = j->labels.size = j->label_count = 0;
}

static inline void laige_swap_(laige_buffer_ *a, laige_buffer_ *b) {
    laige_buffer_ first = *a;
    *a = *b;
    *b = first;
}

static inline size_t laige_state_size_(const laige_journal_ *j) { return j->shadow.size + 2 * j->blocks.copies.size; }
static inline uint64_t laige_state_checksum_(laige_journal_ *j) { return laige_checksum_with_(&j->shadow, &j->blocks); }

/* laige_capture_whole_ puts all the cells of the state in the spare buffer. */
static inline const char *laige_capture_whole_(laige_journal_ *j) { return laige_capture_(j->visit, j->state, &j->names, &j->spare, &j->marks, NULL); }

/* laige_keep_whole_ makes those the shadow, without a change. */
static inline void laige_keep_whole_(laige_journal_ *j) {
    laige_swap_(&j->shadow, &j->spare);
    j->blocks.list.size = j->blocks.copies.size = 0;
    laige_forget_tick_(j);
}

/* laige_capture_step_ leaves out of the spare buffer the same blocks that the shadow lacks. If
 * the state has other blocks by now, both buffers get all their cells, and is_other stays set. */
static inline const char *laige_capture_step_(laige_journal_ *j) {
    laige_blocks_ *b = &j->blocks;
    b->seen = b->edits.size = 0;
    b->is_other = false;
    const char *error = laige_capture_(j->visit, j->state, &j->names, &j->spare, &j->marks, b);
    if (error || b->edits.failed || b->complaint[0]) {
        return error ? error : b->edits.failed ? "out of memory" : b->complaint;
    }
    b->is_other = b->is_other || b->seen != laige_count_blocks_(b) || j->spare.size + 2 * b->copies.size > LAIGE_MAX_CELL_BYTES_;
    if (!b->is_other) {
        return NULL;
    }
    return laige_unfold_(&j->shadow, b) ? laige_capture_whole_(j) : "out of memory";
}

/* laige_restart_journal_ takes the state as it is, or returns why it cannot and changes nothing. */
static inline const char *laige_restart_journal_(laige_journal_ *j) {
    const char *error = laige_capture_whole_(j);
    laige_restart_marks_(&j->marks, NULL, 0);
    if (!error) {
        laige_keep_whole_(j);
    }
    return error;
}

static inline void laige_tell_names_(laige_journal_ *j) {
    size_t size = j->names.text.size;
    if (!j->tells_names || size == j->names_told) {
        return;
    }
    laige_append_varint_(&j->steps, LAIGE_NAMES_REGION_);
    laige_append_varint_(&j->steps, j->names_told);
    laige_append_varint_(&j->steps, size);
    /* One patch has them all. */
    laige_append_varint_(&j->steps, size - j->names_told);
    laige_append_varint_(&j->steps, j->names_told);
    laige_append_(&j->steps, j->names.text.data + j->names_told, size - j->names_told);
    laige_append_varint_(&j->steps, 0);
    j->names_told = size;
}

/* laige_record_step_ adds a step if the state has changed, or returns why it cannot and changes nothing. */
LAIGE_APART_ const char *laige_record_step_(laige_journal_ *j, size_t label) {
    j->marks.label = label < LAIGE_WHOLE_TICK_ ? (size_t)LAIGE_BETWEEN_TICKS_ : label;
    const char *error = laige_capture_step_(j);
    if (error) {
        return error;
    }
    size_t start = j->steps.size;
    laige_append_varint_(&j->steps, label);
    laige_append_(&j->steps, "\0\0\0", 4);
    size_t empty = j->steps.size;
    laige_tell_names_(j);
    laige_append_change_(&j->steps, &j->shadow, &j->spare, &j->blocks, &j->scratch);
    if (j->steps.failed) {
        j->steps.size = start;
        return "out of memory";
    }
    laige_swap_(&j->shadow, &j->spare);
    if (j->blocks.is_other) {
        laige_fold_(&j->shadow, &j->blocks);
    } else {
        laige_keep_edits_(&j->blocks);
    }
    if (j->steps.size == empty) {
        j->steps.size = start;
        return NULL;
    }
    laige_put_(j->steps.data + empty - 4, j->steps.size - empty, 4);
    if (label < LAIGE_WHOLE_TICK_) {
        j->writes_size = j->steps.size;
    }
    return NULL;
}

/* laige_record_named_step_ escapes the name as a dump does. */
static inline const char *laige_record_named_step_(laige_journal_ *j, const char *name) {
    char escaped[LAIGE_MAX_LABEL_];
    size_t size = 0;
    for (name = name && *name ? name : "unnamed"; *name && size + 5 <= sizeof escaped; name++) {
        if (laige_needs_escape_((unsigned char)*name)) {
            size += (size_t)snprintf(escaped + size, 5, "\\x%02x", (unsigned char)*name);
        } else {
            escaped[size++] = *name;
        }
    }
    laige_append_sized_(&j->labels, escaped, size);
    return laige_record_step_(j, LAIGE_FIRST_STEP_ + j->label_count++);
}

/* laige_undo_steps_ takes cells back over those of some steps that lie between two offsets. */
LAIGE_APART_ void laige_undo_steps_(laige_buffer_ *cells, const unsigned char *steps, size_t from, size_t to) {
    /* Steps can be read only from the first, and are undone from the last. */
    while (from < to) {
        const unsigned char *last = NULL, *change = NULL;
        for (const unsigned char *next = steps + from; next < steps + to; next = change + laige_get_(change - 4, 4)) {
            last = next;
            laige_take_varint_(&next);
            change = next + 4;
        }
        laige_undo_change_(cells, change);
        to = (size_t)(last - steps);
    }
}

/* These are flags of a tick's record. */
enum { LAIGE_RAN_ = 1, LAIGE_OWN_STEPS_ = 128 };

/* laige_pack_tick_ makes the record of the tick: flags, the input, no failure, any labels, and
 * the steps. Of one that has not run, it has only what was written before it. It returns
 * the offset of the steps. */
static inline size_t laige_pack_tick_(const laige_journal_ *j, bool has_run, laige_buffer_ *record) {
    bool has_labels = has_run && j->label_count > 0;
    record->size = 0;
    laige_append_varint_(record, (has_run ? (unsigned)LAIGE_RAN_ : 0u) | (has_labels ? (unsigned)LAIGE_OWN_STEPS_ : 0u));
    laige_append_sized_(record, j->input.data, has_run ? j->input.size : 0);
    laige_append_varint_(record, 0);
    if (has_labels) {
        laige_append_varint_(record, j->label_count);
        laige_append_(record, j->labels.data, j->labels.size);
    }
    size_t offset = record->size;
    laige_append_(record, j->steps.data, has_run ? j->steps.size : j->writes_size);
    return offset;
}
