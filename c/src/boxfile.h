/* ---- Saving a box ---- */

enum { LAIGE_STOPPED_SECTION_ = 2, LAIGE_MATCH_SECTION_ = 4, LAIGE_STRETCHES_SECTION_ = 5, LAIGE_MARKS_SECTION_ = 7, LAIGE_ONLY_CELLS_ = 126 };

/* laige_prepare_file_ puts the state before so many of the latest ticks in the journal's spare
 * buffer, and what was written since the last tick in the box's record. */
static inline const char *laige_prepare_file_(laige_box *box, size_t ticks) {
    laige_journal_ *j = &box->journal_;
    /* What failed for want of memory may work now. */
    j->spare.failed = box->record_.failed = false;
    j->spare.size = 0;
    if (!laige_unfold_(&j->shadow, &j->blocks)) {
        return "out of memory";
    }
    laige_append_(&j->spare, j->shadow.data, j->shadow.size);
    laige_undo_steps_(&j->spare, j->steps.data, 0, j->steps.size);
    for (size_t i = 1; i <= ticks; i++) {
        const laige_entry_ *entry = laige_entry_at_(&box->window_, box->window_.count - i);
        laige_undo_steps_(&j->spare, box->window_.arena, entry->steps, entry->end);
    }
    size_t steps_offset = laige_pack_tick_(j, false, &box->record_);
    if (box->record_.size > LAIGE_MAX_RECORD_) {
        box->record_.size = steps_offset;
    }
    return j->shadow.failed || j->spare.failed || box->record_.failed ? "out of memory" : NULL;
}

static inline void laige_send_stretches_(laige_sink_ *sink, const laige_box *box) {
    const laige_match_ *m = &box->match_;
    laige_send_varint_(sink, box->confirms_);
    for (uint64_t i = m->stretch_count > LAIGE_MAX_STARTS_ ? m->stretch_count - LAIGE_MAX_STARTS_ : 0; i < m->stretch_count; i++) {
        const laige_stretch_ *s = &m->stretches[i % LAIGE_MAX_STARTS_];
        const uint64_t flags = (uint64_t)s->is_loaded | (uint64_t)s->is_disputed << 1;
        const uint64_t numbers[] = {flags, s->start, s->confirmed, s->agreed, s->disputed, s->rollbacks, s->first_rollback, s->redone};
        for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
            laige_send_varint_(sink, numbers[n]);
        }
    }
}

static inline void laige_send_sites_(laige_sink_ *sink, const laige_mark_log_ *log, size_t known) {
    const unsigned char *next = log->sites.data;
    for (size_t i = 0; i < known; i++) {
        next++;
        size_t name = laige_take_varint_(&next);
        next += name;
        laige_take_varint_(&next);
        next++;
    }
    laige_send_varint_(sink, log->site_count - known);
    laige_send_(sink, next, log->sites.size - (size_t)(next - log->sites.data));
}

static inline void laige_send_marks_(laige_sink_ *sink, const laige_box *box, size_t ticks) {
    const laige_mark_log_ *log = &box->journal_.marks;
    laige_send_sites_(sink, log, 0);
    for (size_t i = box->window_.count - ticks; i < box->window_.count; i++) {
        const laige_entry_ *entry = laige_entry_at_(&box->window_, i);
        laige_send_sized_(sink, box->window_.arena + entry->marks, entry->start - entry->marks);
    }
    laige_send_sized_(sink, log->runs.data, log->runs.size);
}

static inline void laige_send_sections_(laige_sink_ *sink, const laige_box *box, size_t ticks) {
    if (box->error_) {
        laige_send_varint_(sink, LAIGE_STOPPED_SECTION_);
        laige_send_text_(sink, box->error_);
    }
    laige_send_varint_(sink, LAIGE_MATCH_SECTION_);
    laige_send_varint_(sink, 1 + box->match_.log.size);
    laige_send_varint_(sink, (uint64_t)box->match_.now.gaps);
    laige_send_(sink, box->match_.log.data, box->match_.log.size);
    laige_sink_ counter = laige_new_sink_(NULL, NULL);
    laige_send_stretches_(&counter, box);
    laige_send_varint_(sink, LAIGE_STRETCHES_SECTION_);
    laige_send_varint_(sink, counter.size);
    laige_send_stretches_(sink, box);
    counter = laige_new_sink_(NULL, NULL);
    if (laige_has_marks_(&box->journal_.marks)) {
        laige_send_marks_(&counter, box, ticks);
    }
    /* A reader takes 64 MiB of sections, and the whole match has half of that. */
    if (counter.size > 0 && counter.size < (UINT64_C(24) << 20)) {
        laige_send_varint_(sink, LAIGE_MARKS_SECTION_);
        laige_send_varint_(sink, counter.size);
        laige_send_marks_(sink, box, ticks);
    }
    laige_send_varint_(sink, 0);
}

static inline void laige_send_notes_(laige_sink_ *sink, const laige_notes_ *notes) {
    uint64_t more = laige_count_cells_(&notes->rest), digest = 0;
    laige_send_varint_(sink, notes->count + (more > 0));
    for (size_t at = 0; at < notes->text.size; at += strlen((const char *)notes->text.data + at) + 1) {
        laige_send_text_(sink, (const char *)notes->text.data + at);
    }
    for (size_t i = 0; i < more; i++) {
        digest += laige_cells_in_(&notes->rest)[i].value;
    }
    if (more > 0) {
        char value[48];
        snprintf(value, sizeof value, "%" PRIu64 ",%016" PRIx64, more, digest);
        laige_send_text_(sink, "more-notes");
        laige_send_text_(sink, value);
    }
}

static inline void laige_send_facts_(laige_sink_ *sink, const laige_box *box) {
    const char *facts[32];
    size_t count = 0;
    while ((facts[count] = laige_build_fact_(count)) != NULL) {
        count++;
    }
    if (box->modes_.changes > 0) {
        facts[count++] = "float_mode";
        facts[count++] = box->modes_.text;
    }
    laige_send_varint_(sink, count / 2);
    for (size_t i = 0; i < count; i++) {
        laige_send_text_(sink, facts[i]);
    }
    laige_send_notes_(sink, &box->notes_);
}

static inline void laige_send_first_state_(laige_sink_ *sink, const laige_box *box, uint64_t tick) {
    const laige_journal_ *j = &box->journal_;
    const laige_cell_ *cells = laige_cells_in_(&j->spare);
    laige_send_text_(sink, ""); /* The game has no name. */
    laige_send_varint_(sink, LAIGE_ONLY_CELLS_);
    laige_send_word_(sink, box->options_.seed);
    laige_send_word_(sink, tick);
    /* These include the names that later ticks bring. */
    laige_send_sized_(sink, j->names.text.data, j->names.text.size);
    laige_send_varint_(sink, j->spare.size);
    for (size_t i = 0; i < laige_count_cells_(&j->spare); i++) {
        laige_send_word_(sink, cells[i].key);
        laige_send_word_(sink, cells[i].value);
    }
}

static inline void laige_send_content_(laige_sink_ *sink, laige_box *box, size_t ticks) {
    uint64_t first = box->match_.now.tick - ticks;
    laige_send_sections_(sink, box, ticks);
    laige_send_facts_(sink, box);
    laige_send_varint_(sink, first == 0 && !box->has_loaded_);
    laige_send_word_(sink, box->confirms_ ? laige_present_stretch_(&box->match_)->confirmed : 0);
    laige_send_varint_(sink, 0); /* The box does not know which peer disagreed. */
    laige_send_first_state_(sink, box, first);
    laige_send_varint_(sink, ticks + 1);
    for (size_t i = box->window_.count - ticks; i < box->window_.count; i++) {
        const laige_entry_ *entry = laige_entry_at_(&box->window_, i);
        laige_send_sized_(sink, box->window_.arena + entry->start, entry->end - entry->start);
    }
    laige_send_sized_(sink, box->record_.data, box->record_.size);
}

/* laige_send_box_ sends a file with so many of the latest ticks, or returns why it cannot. */
static inline const char *laige_send_box_(laige_sink_ *sink, laige_box *box, size_t ticks) {
    const char *error = laige_prepare_file_(box, ticks);
    if (error) {
        return error;
    }
    laige_sink_ counter = laige_new_sink_(NULL, NULL);
    laige_send_content_(&counter, box, ticks);
    /* This is version 2, without compression. */
    laige_send_(sink, "LGBX\2\0\1\0", 8);
    laige_send_word_(sink, counter.size);
    laige_send_content_(sink, box, ticks);
    laige_send_word_(sink, sink->sum);
    return NULL;
}

/* laige_box_save writes the box to a file, which appears whole or not at all. It replaces no file but
 * another box. During a tick, as from an assertion, it saves the ticks before that one. The box goes
 * on as it was. If this returns false, laige_box_error says why. */
LAIGE_API_ bool laige_box_save(laige_box *box, const char *path) {
    if (!box) {
        return false;
    }
    if (!box->error_ && !box->is_in_tick_) {
        laige_catch_up_(box);
    }
    if (!box->has_started_ || !path) {
        box->save_error_ = path ? box->error_ : "the path is NULL";
        return false;
    }
    laige_draft_ draft;
    const char *error = laige_open_draft_(&draft, path, false);
    if (!error) {
        laige_sink_ sink = laige_new_sink_(draft.file, NULL);
        error = laige_send_box_(&sink, box, box->window_.count);
    }
    box->save_error_ = laige_close_draft_(&draft, error);
    return !box->save_error_;
}
