/* ---- The step protocol ---- */

static inline void laige_print_hash_(laige_run *run) {
    uint64_t hash = laige_hash_(run->visit_, run->state_, run->is_signless_);
    fprintf(run->out_, "%" PRIu64 " %016" PRIx64 "\n", run->tick, hash);
    if (run->signless_) {
        unsigned char both[16];
        laige_put_(both, hash, 8);
        laige_put_(both + 8, laige_hash_(run->visit_, run->state_, true), 8);
        fwrite(both, 1, sizeof both, run->signless_);
        fflush(run->signless_);
    }
    /* If the game crashes later, the checker still gets the tick at which it went wrong. */
    fflush(run->out_);
}

/* laige_greet_ falls back on version 1 for a state that no box can hold. */
static inline void laige_greet_(laige_run *run) {
    if (run->mode_ == LAIGE_BOX_STEPS_) {
        laige_box_options options = {run->identity.seed, 200, (size_t)48 << 20, {NULL, NULL, NULL}, true};
        laige_variable_("LAIGE_STEP_SEED", &options.seed);
        laige_open_box_(run, &options);
    }
    if (run->box_) {
        laige_catch_up_(run->box_);
    }
    if (run->box_ && run->box_->error_) {
        fprintf(stderr, "%s: warning: no box can hold the state: %s\n", run->program_, run->box_->error_);
        laige_box_free(run->box_);
        run->box_ = NULL;
    }
    run->mode_ = run->box_ ? LAIGE_BOX_STEPS_ : LAIGE_TEXT_STEPS_;
    fputs(run->box_ ? "laige-step 3\n" : "laige-step 1\n", run->out_);
}

static inline void laige_hear_text_command_(laige_run *run) {
    char command[LAIGE_MAX_LINE_];
    if (laige_read_line_(run, command) && strncmp(command, "dump", 4) == 0) {
        run->ended_ = true;
        laige_add_section_(&run->records_, run->tick == 0 ? "setup" : "end-of-tick", run->visit_, run->state_, false);
        if (!laige_print_records_(run->out_, &run->records_)) {
            laige_fail_(run, "dump", "out of memory");
        }
    }
    run->records_.size = 0;
}

/* laige_print_box_ prints a box of so many ticks. */
static inline void laige_print_box_(laige_run *run, size_t ticks) {
    laige_sink_ sink = laige_new_sink_(run->out_, "");
    const char *error = ticks > run->box_->window_.count ? "the changes of the tick take over 32 MiB" : laige_send_box_(&sink, run->box_, ticks);
    if (error) {
        laige_fail_(run, "dump", error);
        return;
    }
    laige_flush_line_(&sink);
    fputc('\n', run->out_);
}

/* laige_leave_window_ saves the latest ticks for a page. Without them the page still has the answer. */
static inline void laige_leave_window_(laige_run *run) {
    const char *folder = getenv("LAIGE_STEP_WINDOW"), *side = getenv("LAIGE_STEP_SIDE");
    char path[4096];
    if (folder && *folder && side && (size_t)snprintf(path, sizeof path, "%s/%s", folder, side) < sizeof path) {
        laige_remove_(path);
        laige_box_save(run->box_, path);
    }
}

/* laige_hand_over_ sends the state to a checker that then follows each change of it. */
static inline void laige_hand_over_(laige_run *run, laige_mode_ mode) {
    laige_journal_ *j = &run->box_->journal_;
    laige_print_box_(run, 0);
    run->mode_ = mode;
    j->tells_names = true;
    j->names_told = j->names.text.size;
}

static inline void laige_hear_box_command_(laige_run *run) {
    char command[LAIGE_MAX_LINE_];
    if (!laige_read_line_(run, command) || strcmp(command, "next") == 0) {
        return;
    }
    if (strncmp(command, "skip ", 5) == 0) {
        run->first_wanted_ = strtoull(command + 5, NULL, 10);
    } else if (strcmp(command, "stream") == 0) {
        laige_hand_over_(run, LAIGE_STREAMING_);
    } else if (strcmp(command, "drive") == 0) {
        laige_hand_over_(run, LAIGE_DRIVEN_);
        if (run->closing_) {
            laige_fail_(run, "drive", "the program has no loop over laige_next");
        }
        laige_obey_(run);
    } else if (strcmp(command, "dump") == 0) {
        laige_leave_window_(run);
        laige_print_box_(run, run->tick > 0);
        run->ended_ = true;
    } else {
        laige_fail_(run, "stdin", "LAIGE_STEP is set, so it must have a command of the step protocol");
    }
}

/* laige_report_ tells of the tick that has ended, and hears what the checker wants next. */
static inline void laige_report_(laige_run *run) {
    switch (run->mode_) {
    case LAIGE_PLAIN_:
        laige_print_hash_(run);
        break;
    case LAIGE_TEXT_STEPS_:
        laige_print_hash_(run);
        laige_hear_text_command_(run);
        break;
    case LAIGE_BOX_STEPS_:
        laige_print_hash_(run);
        laige_hear_box_command_(run);
        break;
    case LAIGE_STREAMING_:
        laige_print_record_(run, true);
        fflush(run->out_);
        break;
    case LAIGE_DRIVEN_:
        /* A game that has left its loop can run no other tick. */
        fputs(run->closing_ ? "left yes\n" : "", run->out_);
        laige_answer_(run, true);
        run->ended_ = run->closing_;
        laige_obey_(run);
        break;
    case LAIGE_LOCATING_:
        break;
    }
}
