/* ---- Runs ---- */

static inline laige_mode_ laige_choose_mode_(laige_run *run) {
    const char *step = getenv("LAIGE_STEP");
    uint64_t offer = 1;
    if (step && strcmp(step, "1") == 0) {
        laige_variable_("LAIGE_STEP_MAX", &offer);
        return offer >= 3 ? LAIGE_BOX_STEPS_ : LAIGE_TEXT_STEPS_;
    }
    return laige_variable_("LAIGE_LOCATE", &run->first_wanted_) ? LAIGE_LOCATING_ : LAIGE_PLAIN_;
}

/* Stored hashes count the sign of a type, on which compilers disagree for an enum or a wchar_t.
 * So the checker compares two builds by a second hash. Without the file it has only the first. */
static inline void laige_open_signless_(laige_run *run) {
    const char *folder = getenv("LAIGE_CHECKSUMS");
    char path[4096];
    uint64_t is_wanted = 0;
    run->is_signless_ = run->mode_ != LAIGE_PLAIN_ && laige_variable_("LAIGE_STEP_SIGNLESS", &is_wanted) && is_wanted == 1;
    if (run->mode_ == LAIGE_PLAIN_ && folder && *folder && (size_t)snprintf(path, sizeof path, "%s/signless", folder) < sizeof path) {
        run->signless_ = laige_fopen_(path, "wb");
    }
}

/* laige_open starts a run of so many ticks, unless the arguments say otherwise.
 * It ignores unknown arguments, but refuses a log that comes without --log. After an
 * error it has printed that, no tick runs, and laige_close returns 2.
 *
 * On Unix and Windows, whatever the game writes to stdout goes to stderr from here
 * on, so that stdout has only the hashes. Call it before the game prints. While a
 * checker steps the run, the game finds stdin empty. */
LAIGE_API_ void laige_open(laige_run *run, int argc, char *const *argv, uint64_t ticks, laige_visit visit, const void *state) {
    memset(run, 0, sizeof *run);
    run->program_ = argc > 0 ? argv[0] : "laige";
    run->out_ = laige_take_stdout_();
    run->visit_ = visit;
    run->state_ = state;
    run->last_tick_ = ticks;
    run->identity.tick_rate = 60;
    run->mode_ = laige_choose_mode_(run);
    run->in_ = run->mode_ == LAIGE_TEXT_STEPS_ || run->mode_ == LAIGE_BOX_STEPS_ ? laige_take_stdin_() : stdin;
    laige_open_signless_(run);
    bool replays_box = run->mode_ == LAIGE_BOX_STEPS_ && laige_variable_("LAIGE_STEP_SEED", &run->identity.seed);
    laige_read_flags_(run, argc, argv);
    run->replaying = run->replaying || replays_box;
    if (run->mode_ == LAIGE_LOCATING_) {
        laige_open_locating_(run);
    }
    laige_tell_begin_(run);
}

/* laige_saves gives the run the game's own save and load, for laige-detcheck --sync-test
 * and for the box of a player who joined late. Call it after laige_open. */
LAIGE_API_ void laige_saves(laige_run *run, laige_save_function_ save, laige_load_function_ load, void *context) {
    run->save_ = save;
    run->load_ = load;
    run->saves_context_ = context;
}

/* laige_snapshots gives the run the game's own snapshots, as a rollback game has them. The sync test then
 * checks its rollbacks. Call it after laige_open. The last snapshots are not freed. */
LAIGE_API_ void laige_snapshots(laige_run *run, laige_take_function_ take, laige_restore_function_ restore, void *context) {
    run->take_ = take;
    run->restore_ = restore;
    run->snapshots_context_ = context;
}

/* laige_step marks the end of one step of the tick, such as a system. A report
 * names the first step after which two runs differ. It costs nothing unless the
 * checker is looking for that. */
LAIGE_API_ void laige_step(laige_run *run, const char *label) {
    if (run->ended_ || laige_is_skipping_(run)) {
        return;
    }
    if (run->mode_ == LAIGE_TEXT_STEPS_) {
        laige_add_section_(&run->records_, label, run->visit_, run->state_, false);
    } else if (run->mode_ == LAIGE_LOCATING_) {
        laige_mark_boundary_(run, label);
    } else {
        laige_hook_listen_(false);
        laige_box_step(run->box_, label);
        laige_tell_boundary_(run, label, false);
        laige_hook_listen_(true);
    }
}

static inline bool laige_has_claims_(const laige_run *run) {
    laige_visitor v = laige_new_visitor_(NULL);
    run->visit_(&v, run->state_);
    return v.has_claims_;
}

/* laige_start_ comes after the game's set-up. */
static inline void laige_start_(laige_run *run) {
    run->started_ = true;
    if (run->record_path_ && !laige_writer_open(&run->writer_, run->record_path_, run->identity)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    /* A plain run under a checker has the file of signless hashes, and needs a box only to verify claims. */
    if (run->box_path_ || (run->signless_ && laige_has_claims_(run))) {
        laige_box_options options = {run->identity.seed, 0, 0, {NULL, NULL, NULL}, false};
        laige_open_box_(run, &options);
        laige_check_box_(run);
    }
    if (run->mode_ == LAIGE_TEXT_STEPS_ || run->mode_ == LAIGE_BOX_STEPS_) {
        laige_greet_(run);
    }
}

/* laige_end_tick_ also ends the set-up, which is tick 0. */
static inline void laige_end_tick_(laige_run *run) {
    if (run->mode_ == LAIGE_LOCATING_) {
        laige_mark_boundary_(run, run->tick == 0 ? "setup" : "end-of-tick");
        run->ended_ = true;
    }
    if (run->box_ && run->box_->is_in_tick_) {
        if (!run->box_->error_) {
            laige_end_box_tick_(run->box_, true);
        }
        laige_check_box_(run);
    }
    laige_tell_boundary_(run, run->tick == 0 ? "setup" : "end-of-tick", true);
    if (!run->ended_) {
        laige_report_(run);
    }
}

static inline void laige_choose_input_(laige_run *run, const void *input, size_t size) {
    if (!run->has_given_input_ && laige_reader_next(&run->reader_, &run->input, &run->input_size)) {
        return;
    }
    if (!run->has_given_input_) {
        run->input_.size = 0;
        laige_append_(&run->input_, input, size);
    }
    run->input = run->input_.data;
    run->input_size = run->input_.size;
    if (run->input_.failed) {
        laige_fail_(run, "input", "out of memory");
    }
}

static inline void laige_begin_tick_(laige_run *run) {
    if (run->mode_ == LAIGE_TEXT_STEPS_) {
        laige_visitor v = laige_new_visitor_(&run->records_);
        laige_emit_record_(&v, LAIGE_SECTION_, "start", 0);
        laige_bytes(&v, "input", run->input, run->input_size);
    } else if (run->mode_ == LAIGE_LOCATING_) {
        laige_mark_boundary_(run, "start");
    } else if (run->box_) {
        if (run->mode_ == LAIGE_BOX_STEPS_ && run->tick == run->first_wanted_) {
            laige_box_loaded(run->box_, run->tick - 1, NULL, 0);
        }
        laige_box_begin(run->box_, run->input, run->input_size);
        laige_check_box_(run);
        laige_tell_begin_(run);
    }
}

/* laige_next_with is laige_next for a game that has input of its own, such as a
 * bot's. That becomes the run's input, unless the checker or a log gives other input. */
LAIGE_API_ bool laige_next_with(laige_run *run, const void *input, size_t size) {
    laige_hook_listen_(false);
    if (!run->ended_ && !run->started_) {
        laige_start_(run);
    }
    if (!run->ended_ && !laige_is_skipping_(run)) {
        laige_end_tick_(run);
    }
    if (run->ended_ || run->closing_ || (run->tick == run->last_tick_ && !run->has_given_input_)) {
        run->ended_ = true;
        return false;
    }
    run->tick++;
    laige_hook_tick_(run->tick);
    laige_choose_input_(run, input, size);
    if (run->record_path_ && !laige_writer_add(&run->writer_, run->input, run->input_size)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (!run->ended_ && !laige_is_skipping_(run)) {
        laige_begin_tick_(run);
    }
    laige_hook_listen_(true);
    return !run->ended_;
}

/* laige_next ends a tick, or the set-up, and reports whether to run another. */
LAIGE_API_ bool laige_next(laige_run *run) { return laige_next_with(run, NULL, 0); }

/* laige_close ends the run, and returns the program's exit code: 0, or 2 after an error. */
LAIGE_API_ int laige_close(laige_run *run) {
    /* A game may leave its loop early, and its last tick still counts. */
    run->closing_ = true;
    laige_next(run);
    if (run->mode_ == LAIGE_STREAMING_ && !run->failed_) {
        fputs("end \n", run->out_);
    }
    if (run->record_path_ && run->started_ && !laige_writer_close(&run->writer_)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (run->box_path_ && run->box_ && !laige_box_save(run->box_, run->box_path_)) {
        laige_fail_(run, run->box_path_, laige_box_error(run->box_));
    }
    if (fflush(run->out_) != 0 || ferror(run->out_)) {
        laige_fail_(run, "stdout", "cannot write the hashes");
    }
    if (run->signless_) {
        fclose(run->signless_);
        run->signless_ = NULL;
    }
    laige_box_free(run->box_);
    run->box_ = NULL;
    laige_reader_close(&run->reader_);
    laige_free_buffer_(&run->records_);
    laige_free_buffer_(&run->input_);
    laige_free_buffer_(&run->payload_);
    laige_free_buffer_(&run->slots_);
    return run->failed_ ? 2 : 0;
}
