/* ---- A run that the checker drives ---- */

/* No line from the checker is longer, with its end. */
enum { LAIGE_MAX_LINE_ = 4096 + 3 };

/* laige_read_line_ drops the line's end. At the end of stdin it ends the run. */
LAIGE_APART_ bool laige_read_line_(laige_run *run, char *line) {
    /* The checker may end this process, and what the game has printed should not be lost. */
    fflush(stdout);
    fflush(run->out_);
    if (run->ended_ || !fgets(line, LAIGE_MAX_LINE_, run->in_)) {
        run->ended_ = true;
        return false;
    }
    line[strcspn(line, "\r\n")] = 0;
    return true;
}

/* laige_read_data_ reads lines of base64, up to an empty one. */
static inline void laige_read_data_(laige_run *run, laige_buffer_ *data) {
    char line[LAIGE_MAX_LINE_];
    unsigned char values[256] = {0};
    for (unsigned char i = 0; i < 64; i++) {
        values[(unsigned char)LAIGE_BASE64_[i]] = i;
    }
    data->size = 0;
    while (laige_read_line_(run, line) && laige_reserve_(data, sizeof line) && *line) {
        unsigned bits = 0, count = 0;
        for (const char *c = line; *c && *c != '='; c++) {
            bits = (bits << 6 | values[(unsigned char)*c]) & 0xffff;
            count += 6;
            if (count >= 8) {
                count -= 8;
                data->data[data->size++] = (unsigned char)(bits >> count);
            }
        }
    }
    if (data->failed) {
        laige_fail_(run, "stdin", "out of memory");
    }
}

/* laige_print_data_ prints bytes as lines of base64, each after a prefix. */
static inline void laige_print_data_(laige_run *run, const char *prefix, const laige_buffer_ *data) {
    laige_sink_ sink = laige_new_sink_(run->out_, prefix);
    laige_send_(&sink, data->data, data->size);
    laige_flush_line_(&sink);
}

/* laige_print_record_ prints that of the tick which has just run, or else what has been written since. */
static inline void laige_print_record_(laige_run *run, bool has_run) {
    laige_box *box = run->box_;
    if (!has_run) {
        laige_pack_tick_(&box->journal_, false, &box->record_);
        laige_forget_tick_(&box->journal_);
    }
    laige_print_data_(run, "", &box->record_);
    fputc('\n', run->out_);
}

/* laige_answer_ ends the answer to a command, after any facts. */
static inline void laige_answer_(laige_run *run, bool has_run) {
    fprintf(run->out_, "tick %" PRIu64 "\n", run->tick);
    laige_print_record_(run, has_run);
}

static inline void laige_export_(laige_run *run) {
    laige_buffer_ *save = &run->payload_;
    save->size = 0;
    size_t size = laige_reserve_(save, 1) ? run->save_(run->saves_context_, save->data, save->capacity) : 0;
    if (size > save->capacity && laige_reserve_(save, size)) {
        size = run->save_(run->saves_context_, save->data, save->capacity);
    }
    if (save->failed || size > save->capacity) {
        fprintf(run->out_, "error the game's save asks for %" PRIu64 " bytes, which are %s\n", (uint64_t)size,
                save->failed ? "more than there is" : "more than it asked for before");
        return;
    }
    save->size = size;
    laige_print_data_(run, "data ", save);
}

/* laige_see_load_ records what has changed, though the game has claimed none of it. */
static inline void laige_see_load_(laige_run *run) {
    laige_journal_ *j = &run->box_->journal_;
    if (laige_unfold_(&j->shadow, &j->blocks)) {
        laige_catch_up_(run->box_);
    } else {
        run->box_->error_ = "out of memory";
    }
    laige_check_box_(run);
}

/* laige_import_ loads the save in the payload, or else a snapshot. Either is of the end of a tick. */
static inline void laige_import_(laige_run *run, uint64_t tick, const laige_slot_ *slot) {
    bool is_loaded = true;
    laige_hook_tick_(tick);
    laige_hook_listen_(true);
    if (slot) {
        run->restore_(run->snapshots_context_, slot->snapshot);
    } else {
        is_loaded = run->load_(run->saves_context_, run->payload_.data, run->payload_.size);
    }
    laige_hook_listen_(false);
    if (!is_loaded) {
        fprintf(run->out_, "error the game's load has refused its own save of tick %" PRIu64 "\n", tick);
        return;
    }
    run->tick = tick;
    laige_see_load_(run);
}

/* laige_use_slot_ obeys "save N" or "load N". The checker counts its slots up from 0. */
static inline void laige_use_slot_(laige_run *run, const char *command) {
    const laige_slot_ empty = {NULL, 0};
    size_t number = (size_t)strtoull(command + 5, NULL, 10);
    while (command[0] == 's' && number < 4096 && number >= run->slots_.size / sizeof empty && !run->slots_.failed) {
        laige_append_(&run->slots_, &empty, sizeof empty);
    }
    if (number >= run->slots_.size / sizeof empty) {
        fputs("error there is no such snapshot\n", run->out_);
        return;
    }
    laige_slot_ *slot = (laige_slot_ *)(void *)run->slots_.data + number;
    if (command[0] == 's') {
        slot->snapshot = run->take_(run->snapshots_context_, slot->snapshot);
        slot->tick = run->tick;
    } else {
        laige_import_(run, slot->tick, slot);
    }
}

/* laige_rewrite_ gives the fields the values of the cells in the payload, as a write between ticks
 * would. It can do that only for those that come with their addresses. The checker sees what has come of it. */
static inline void laige_rewrite_(laige_run *run) {
    laige_cell_ *cells = laige_cells_in_(&run->payload_);
    size_t count = laige_count_cells_(&run->payload_);
    if (count != laige_state_size_(&run->box_->journal_) / sizeof *cells || count == 0) {
        fputs("error it adds or removes objects, which only the game's own code can do\n", run->out_);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        cells[i].key = laige_get_word_((const unsigned char *)&cells[i].key);
        cells[i].value = laige_get_word_((const unsigned char *)&cells[i].value);
    }
    laige_visitor v = laige_new_visitor_(NULL);
    v.target_ = cells;
    v.target_end_ = cells + count;
    run->visit_(&v, run->state_);
    laige_see_load_(run);
}

/* laige_print_marks_ prints those of the latest tick, with the sites after a number of known ones. */
static inline void laige_print_marks_(laige_run *run, size_t known) {
    const laige_mark_log_ *log = &run->box_->journal_.marks;
    if (laige_has_marks_(log) && known <= log->site_count) {
        laige_sink_ sink = laige_new_sink_(run->out_, "data ");
        laige_send_sites_(&sink, log, known);
        laige_send_sized_(&sink, log->ended.data, log->ended.size);
        laige_flush_line_(&sink);
    }
}

/* laige_obey_ takes commands until one wants a tick. A C game has one world, and only its own
 * saves and snapshots. So the checker keeps the saves, and starts another process for another world. */
static inline void laige_obey_(laige_run *run) {
    char command[LAIGE_MAX_LINE_];
    bool has_saves = run->save_ && run->load_, has_snapshots = run->take_ && run->restore_;
    while (laige_read_line_(run, command)) {
        bool is_import = strncmp(command, "import ", 7) == 0;
        run->has_given_input_ = strcmp(command, "step") == 0;
        bool is_rewrite = strcmp(command, "rewrite") == 0;
        if (run->has_given_input_ || is_import || is_rewrite) {
            laige_read_data_(run, run->has_given_input_ ? &run->input_ : &run->payload_);
        }
        if (run->ended_ || run->has_given_input_ || (strcmp(command, "play") == 0 && run->tick < run->last_tick_)) {
            return;
        }
        if (strcmp(command, "play") == 0) {
            fputs("ended yes\n", run->out_);
        } else if (strcmp(command, "export") == 0 && has_saves) {
            laige_export_(run);
        } else if (is_import && has_saves) {
            laige_import_(run, strtoull(command + 7, NULL, 10), NULL);
        } else if ((strncmp(command, "save ", 5) == 0 || strncmp(command, "load ", 5) == 0) && has_snapshots) {
            laige_use_slot_(run, command);
        } else if (is_rewrite) {
            laige_rewrite_(run);
        } else if (strncmp(command, "marks ", 6) == 0) {
            laige_print_marks_(run, (size_t)strtoull(command + 6, NULL, 10));
        } else if (strcmp(command, "traits") == 0) {
            fprintf(run->out_, "length %" PRIu64 "\n", run->last_tick_);
            fputs(has_snapshots ? "snapshots yes\n" : "", run->out_);
            fputs(has_saves ? "" : "cannot-load the program has not given its save and load to laige_saves, or its snapshots to laige_snapshots\n", run->out_);
        } else {
            fputs(has_saves ? "error laige.h does not know that command\n" : "error the program has not given its save and load to laige_saves\n", run->out_);
        }
        if (!run->ended_) {
            laige_answer_(run, false);
        }
    }
}
