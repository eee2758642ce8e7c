/* ---- The black box ---- */

/* A game that has a seed must give it here. For the other options, zeros suit most games. */
typedef struct {
    /* seed is the one that the match was set up with. A replay of the box gets it as run.identity.seed. */
    uint64_t seed;

    /* ticks is how many of the latest ticks to keep step by step, at most 16,384. 0 means 256. */
    size_t ticks;

    /* max_bytes is the memory for the past, which is taken at once. 0 means 32 MiB, and 192 MiB is the
     * most. A third of it, up to 32 MiB, is for the whole match. The box also holds two copies of the
     * state, at 16 bytes a field, and the changes of one tick. */
    size_t max_bytes;

    /* allocator gives all of that. Only opening the file to save goes through malloc. */
    laige_allocator allocator;

    /* window_only keeps just the latest ticks, and not the whole match's inputs, checksums,
     * writes between ticks and loaded saves. */
    bool window_only;
} laige_box_options;

/* A box keeps the recent past of a shipped game, so that a desync which happened once can be explained.
 *
 * It is a guest. Whatever goes wrong in it, it stops, keeps what it has, and the game goes on.
 * Each function takes NULL as a box that does nothing. A box belongs to one thread at a time. */
typedef struct {
    laige_box_options options_;
    laige_journal_ journal_;
    laige_window_ window_;
    laige_match_ match_;

    /* record_ is that of the latest tick. */
    laige_buffer_ record_;
    laige_notes_ notes_;
    laige_mode_log_ modes_;

    /* start_checksum_ is that after the writes before the tick, and largest_ the most bytes that its cells have had. */
    uint64_t start_checksum_;
    size_t largest_;

    /* has_loaded_ is set once the state has come from anywhere but the game's set-up. */
    bool has_started_, has_loaded_, is_in_tick_;

    /* confirms_ is set once the game has said of a tick that it is final. */
    bool confirms_;
    const char *error_, *save_error_;
} laige_box;

LAIGE_API_ void laige_box_free(laige_box *box) {
    if (!box) {
        return;
    }
    laige_allocator allocator = box->options_.allocator;
    laige_close_journal_(&box->journal_);
    laige_free_buffer_(&box->match_.log);
    laige_free_buffer_(&box->record_);
    laige_free_buffer_(&box->notes_.text);
    laige_free_buffer_(&box->notes_.rest);
    laige_release_(&allocator, box->window_.entries);
    laige_release_(&allocator, box->window_.arena);
    laige_release_(&allocator, box);
}

static inline size_t laige_option_(size_t given, size_t usual, size_t most) { return given == 0 ? usual : given < most ? given : most; }

/* laige_box_new returns a box for one match, or NULL if memory runs out. The options may be
 * NULL. The state that the first laige_box_begin finds is tick 0. */
LAIGE_API_ laige_box *laige_box_new(laige_visit visit, const void *state, const laige_box_options *options) {
    laige_box *box = (laige_box *)laige_allocate_(options ? &options->allocator : NULL, sizeof *box);
    if (!box) {
        return NULL;
    }
    memset(box, 0, sizeof *box);
    if (options) {
        box->options_ = *options;
    }
    const laige_allocator *allocator = &box->options_.allocator;
    size_t bytes = laige_option_(box->options_.max_bytes, (size_t)32 << 20, (size_t)192 << 20);
    size_t for_match = box->options_.window_only ? 0 : laige_option_(bytes / 3, 0, ((size_t)32 << 20) - 1);
    laige_open_journal_(&box->journal_, visit, state, allocator);
    box->match_.log = box->record_ = box->notes_.text = box->notes_.rest = laige_new_buffer_(allocator);
    box->window_.places = laige_option_(box->options_.ticks, 256, 16384);
    box->window_.entries = (laige_entry_ *)laige_allocate_(allocator, box->window_.places * sizeof(laige_entry_));
    box->window_.arena_size = bytes - for_match;
    box->window_.arena = (unsigned char *)laige_allocate_(allocator, box->window_.arena_size);
    if (!visit || !box->window_.entries || !box->window_.arena || !laige_reserve_(&box->match_.log, for_match)) {
        laige_box_free(box);
        return NULL;
    }
    return box;
}

/* laige_box_error says why the latest laige_box_save failed, or else why the box has stopped
 * recording. It returns NULL if all is well. */
LAIGE_API_ const char *laige_box_error(const laige_box *box) {
    if (!box) {
        return "there is no box, because laige_box_new ran out of memory";
    }
    return box->save_error_ ? box->save_error_ : box->error_;
}

static inline bool laige_is_recording_(const laige_box *box) { return box && !box->error_; }

/* laige_restart_box_ empties the window, which then starts at the present state. */
static inline void laige_restart_box_(laige_box *box, int origin, uint64_t tick, const void *save, size_t size) {
    box->error_ = laige_restart_journal_(&box->journal_);
    if (box->error_) {
        return;
    }
    laige_empty_window_(&box->window_);
    laige_log_start_(&box->match_, origin, tick, &box->journal_, save, size);
    box->has_started_ = true;
    box->has_loaded_ = origin == LAIGE_FROM_LOAD_;
    box->is_in_tick_ = false;
}

/* laige_catch_up_ records what has been written since the last tick. */
static inline void laige_catch_up_(laige_box *box) {
    if (box->has_started_) {
        box->error_ = laige_record_step_(&box->journal_, LAIGE_BETWEEN_TICKS_);
    } else {
        laige_restart_box_(box, LAIGE_FROM_SETUP_, 0, NULL, 0);
    }
}

/* laige_box_begin comes before each tick, with all the input that the tick gets. It sees
 * whatever has written to the state since the last tick, such as the renderer. */
LAIGE_API_ void laige_box_begin(laige_box *box, const void *input, size_t size) {
    if (!laige_is_recording_(box)) {
        return;
    }
    if (box->is_in_tick_ || size > LAIGE_MAX_INPUT) {
        box->error_ = box->is_in_tick_ ? "laige_box_begin came twice without laige_box_end" : "a tick has over 1 MiB of input";
        return;
    }
    laige_journal_ *j = &box->journal_;
    box->largest_ = laige_state_size_(j);
    laige_catch_up_(box);
    laige_append_(&j->input, input, size);
    box->start_checksum_ = j->writes_size > 0 ? laige_state_checksum_(j) : 0;
    if (j->writes_size > 0 && j->steps.data[0] == LAIGE_BETWEEN_TICKS_) {
        box->match_.checkpoints[box->match_.now.tick % LAIGE_CHECKPOINTS_].written = box->start_checksum_;
    }
    laige_check_mode_(&box->modes_, box->match_.now.tick + 1);
    box->is_in_tick_ = true;
}

static inline void laige_note_size_(laige_box *box) {
    size_t size = laige_state_size_(&box->journal_);
    box->largest_ = size > box->largest_ ? size : box->largest_;
}

/* laige_box_step marks the end of one step of the tick, such as a system, so that a report
 * can name it. It is optional, and costs one visit. A name may repeat. */
LAIGE_API_ void laige_box_step(laige_box *box, const char *name) {
    /* Steps past the limit count as part of the tick's end. */
    if (laige_is_recording_(box) && box->is_in_tick_ && box->journal_.label_count < LAIGE_MAX_STEPS_ - 1) {
        laige_note_size_(box);
        laige_check_mode_(&box->modes_, box->match_.now.tick + 1);
        box->error_ = laige_record_named_step_(&box->journal_, name);
    }
}

/* laige_end_box_tick_ names what came after the last step, or else records the whole tick as one. */
static inline uint64_t laige_end_box_tick_(laige_box *box, bool names_end) {
    laige_journal_ *j = &box->journal_;
    laige_note_size_(box);
    laige_check_mode_(&box->modes_, box->match_.now.tick + 1);
    box->error_ = names_end ? laige_record_named_step_(j, "end-of-tick") : laige_record_step_(j, LAIGE_WHOLE_TICK_);
    laige_note_size_(box);
    size_t steps_offset = laige_pack_tick_(j, true, &box->record_);
    if (!box->error_ && (box->record_.failed || j->input.failed || j->labels.failed)) {
        box->error_ = "out of memory";
    }
    if (box->error_) {
        return 0;
    }
    /* A reader checks the state once, and moves it for each step at an eighth of that cost. */
    uint64_t checksum = laige_state_checksum_(j), state_size = box->largest_ + j->names.text.size;
    laige_swap_(&j->marks.runs, &j->marks.ended);
    laige_restart_marks_(&j->marks, NULL, 0);
    laige_push_(&box->window_, &j->marks.ended, &box->record_, steps_offset, 2 * (uint64_t)box->record_.size + state_size * (12 + j->label_count) / 8);
    laige_log_tick_(&box->match_, j, box->start_checksum_, checksum);
    laige_forget_tick_(j);
    box->is_in_tick_ = false;
    return checksum;
}

/* laige_box_end comes after each tick, and returns the state's checksum, for the peers. That is
 * the same on every platform and in every release, but it is not laige_hash. A box that has
 * stopped returns 0, so compare two checksums only if neither is 0. */
LAIGE_API_ uint64_t laige_box_end(laige_box *box) {
    if (laige_is_recording_(box) && !box->is_in_tick_) {
        box->error_ = "laige_box_end came without laige_box_begin";
    }
    return laige_is_recording_(box) ? laige_end_box_tick_(box, box->journal_.label_count > 0) : 0;
}

/* laige_box_confirm is for a rollback game. It says that a tick has run on every player's true
 * input, and returns the checksum of that run. It returns 0 for a tick that is 1,024 ticks old. */
LAIGE_API_ uint64_t laige_box_confirm(laige_box *box, uint64_t tick) {
    const laige_checkpoint_ *checkpoint = laige_is_recording_(box) && box->has_started_ ? laige_checkpoint_of_(&box->match_, tick) : NULL;
    if (!checkpoint) {
        return 0;
    }
    laige_stretch_ *stretch = laige_present_stretch_(&box->match_);
    stretch->confirmed = tick > stretch->confirmed ? tick : stretch->confirmed;
    box->confirms_ = true;
    return checkpoint->checksum;
}

/* laige_box_disagrees takes a peer's checksum of a tick that has run here, and reports whether it
 * differs. In a game that confirms, that tick must be confirmed. Any other tick, or a checksum
 * of 0, is not judged. From these calls a report knows which writes between ticks all players made. */
LAIGE_API_ bool laige_box_disagrees(laige_box *box, uint64_t tick, uint64_t checksum) {
    const laige_checkpoint_ *checkpoint = laige_is_recording_(box) && box->has_started_ ? laige_checkpoint_of_(&box->match_, tick) : NULL;
    if (!checkpoint || checksum == 0) {
        return false;
    }
    laige_stretch_ *stretch = laige_present_stretch_(&box->match_);
    if (box->confirms_ && tick > stretch->confirmed) {
        return false;
    }
    if (checksum == checkpoint->checksum) {
        stretch->agreed = tick > stretch->agreed ? tick : stretch->agreed;
        return false;
    }
    stretch->disputed = stretch->is_disputed && stretch->disputed < tick ? stretch->disputed : tick;
    stretch->is_disputed = true;
    return true;
}

/* laige_box_loaded comes after the game has loaded a save of the end of a tick, as a player
 * does who joins late. With the bytes of that save, a replay can load it too. They may be NULL. */
LAIGE_API_ void laige_box_loaded(laige_box *box, uint64_t tick, const void *save, size_t size) {
    if (laige_is_recording_(box) && tick >> 62 > 0) {
        box->error_ = "the game went to a tick that no game reaches";
    }
    if (!laige_is_recording_(box)) {
        return;
    }
    laige_match_ *m = &box->match_;
    const laige_checkpoint_ *own = box->has_started_ && tick < m->now.tick ? laige_checkpoint_of_(m, tick) : NULL;
    uint64_t own_checksum = own ? own->checksum : 0, confirmed = own ? laige_present_stretch_(m)->confirmed : 0;
    laige_restart_box_(box, LAIGE_FROM_LOAD_, tick, save, save && size <= m->log.capacity / 2 ? size : 0);
    /* A game may roll back by loading a state of its own, which is no more final than it was. */
    if (!box->error_ && m->now.checksum == own_checksum && confirmed < tick) {
        laige_present_stretch_(m)->confirmed = confirmed;
    }
}

/* laige_undo_window_ takes the journal back to the end of a tick that the window has. */
static inline void laige_undo_window_(laige_box *box, uint64_t tick) {
    laige_journal_ *j = &box->journal_;
    laige_undo_steps_(&j->shadow, j->steps.data, 0, j->steps.size);
    for (uint64_t now = box->match_.now.tick; now > tick; now--) {
        const laige_entry_ *latest = laige_pop_(&box->window_);
        laige_undo_steps_(&j->shadow, box->window_.arena, latest->steps, latest->end);
    }
    laige_forget_tick_(j);
}

/* laige_has_checksum_ looks at the state, and leaves its cells in the spare buffer. */
static inline bool laige_has_checksum_(laige_journal_ *j, uint64_t checksum) {
    return checksum != 0 && !laige_capture_whole_(j) && laige_checksum_(&j->spare) == checksum;
}

/* To go far behind the confirmed ticks is a load. So is to go behind a desync, whose ticks must stay. */
static inline bool laige_is_rollback_(const laige_stretch_ *stretch, uint64_t tick) {
    enum { LAIGE_LONGEST_RERUN_ = 128 };
    return tick + LAIGE_LONGEST_RERUN_ >= stretch->confirmed && !(stretch->is_disputed && tick < stretch->disputed);
}

static inline void laige_count_rollback_(laige_match_ *m, uint64_t tick) {
    laige_stretch_ *stretch = laige_present_stretch_(m);
    if (tick < m->now.tick) {
        stretch->first_rollback = stretch->rollbacks > 0 && stretch->first_rollback < tick ? stretch->first_rollback : tick;
        stretch->rollbacks++;
    }
    if (tick < stretch->confirmed) {
        stretch->rerun_until = stretch->confirmed > stretch->rerun_until ? stretch->confirmed : stretch->rerun_until;
        stretch->confirmed = tick;
    }
}

/* laige_box_rewind comes after the game has rolled back to the end of a tick. The later ticks
 * are dropped, and the box sees whatever the rollback has failed to bring back. */
LAIGE_API_ void laige_box_rewind(laige_box *box, uint64_t tick) {
    if (!laige_is_recording_(box) || (!box->has_started_ && tick == 0)) {
        return;
    }
    laige_journal_ *j = &box->journal_;
    const laige_checkpoint_ *checkpoint = box->has_started_ ? laige_checkpoint_of_(&box->match_, tick) : NULL;
    if (checkpoint && !laige_is_rollback_(laige_present_stretch_(&box->match_), tick)) {
        checkpoint = NULL;
    }
    const laige_entry_ *next = NULL;
    bool is_in_window = checkpoint && box->match_.now.tick - tick <= box->window_.count;
    if (is_in_window && !laige_unfold_(&j->shadow, &j->blocks)) {
        box->error_ = "out of memory";
        return;
    }
    if (is_in_window) {
        size_t dropped = (size_t)(box->match_.now.tick - tick);
        next = dropped > 0 ? laige_entry_at_(&box->window_, box->window_.count - dropped) : NULL;
        laige_undo_window_(box, tick);
    } else if (checkpoint && laige_has_checksum_(j, checkpoint->checksum)) {
        /* The window is too short, but the match can go on. */
        laige_keep_whole_(j);
        laige_empty_window_(&box->window_);
        laige_restart_marks_(&j->marks, NULL, 0);
    } else {
        laige_box_loaded(box, tick, NULL, 0);
        return;
    }
    laige_count_rollback_(&box->match_, tick);
    box->match_.now = *checkpoint;
    box->match_.log.size = checkpoint->size;
    box->is_in_tick_ = false;
    if (is_in_window) {
        /* A save that was made after the renderer had written is no fault of the rollback. */
        size_t label = laige_has_checksum_(j, checkpoint->written) ? LAIGE_BETWEEN_TICKS_ : LAIGE_AFTER_RESTORE_;
        box->error_ = j->shadow.failed ? "out of memory" : laige_record_step_(j, label);
    }
    if (next) {
        laige_restart_marks_(&j->marks, box->window_.arena + next->marks, next->start - next->marks);
    }
}

/* laige_box_note adds a line of the game's own to the file, such as the map or the version. A report
 * shows the notes that differ between two boxes. A later note replaces one of the same name. Notes that
 * differ always differ in the file: a name or a value of over 4,096 bytes is kept as its start and
 * a digest, and all notes after the first 1,023 as one digest. */
LAIGE_API_ void laige_box_note(laige_box *box, const char *name, const char *value) {
    if (box && name && value) {
        laige_set_note_(&box->notes_, name, value);
    }
}
