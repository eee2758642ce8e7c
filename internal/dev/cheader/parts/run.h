/* ---- Runs ---- */

/* A run is a whole scenario for laige-detcheck. It owns stdin and stdout. */
typedef struct {
    /* identity is that of --log, or has the seed of --seed. To record another, change
     * it before the first laige_next. */
    laige_identity identity;

    /* tick counts from 1. Its input is valid until the next laige_next. */
    uint64_t tick;
    const unsigned char *input;
    size_t input_size;

    /* replaying is set if the input comes from --log. */
    bool replaying;

    FILE *out_;
    const char *program_, *record_path_;
    laige_visit visit_;
    const void *state_;
    uint64_t last_tick_;
    bool stepping_, started_, ended_, failed_;
    laige_reader reader_;
    laige_writer writer_;
    laige_buffer_ records_, input_;
} laige_run;

static inline void laige_fail_(laige_run *run, const char *subject, const char *error) {
    if (!run->failed_) {
        fprintf(stderr, "%s: %s: %s\n", run->program_, subject, error);
    }
    run->failed_ = run->ended_ = true;
}

/* laige_flag_ returns the value of the last "NAME VALUE" or "NAME=VALUE", or NULL. */
static inline const char *laige_flag_(laige_run *run, int argc, char *const *argv, const char *name) {
    const char *value = NULL;
    size_t size = strlen(name);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], name, size) == 0 && argv[i][size] == '=') {
            value = argv[i] + size + 1;
        } else if (strcmp(argv[i], name) == 0) {
            value = i + 1 < argc ? argv[++i] : "";
        }
    }
    if (value && !*value) {
        laige_fail_(run, name, "needs a value");
    }
    return value;
}

static inline void laige_number_flag_(laige_run *run, int argc, char *const *argv, const char *name, uint64_t *number) {
    const char *text = laige_flag_(run, argc, argv, name);
    char *end;
    if (!text) {
        return;
    }
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno != 0 || *end || *text < '0' || *text > '9') {
        laige_fail_(run, name, "needs a whole number that is not negative");
    }
}

/* laige_refuse_flag_ is for a flag of the Go tools. A check that passed over it would pass, and prove nothing. */
static inline void laige_refuse_flag_(laige_run *run, int argc, char *const *argv, const char *name, const char *error) {
    size_t size = strlen(name);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], name, size) == 0 && (argv[i][size] == '=' || argv[i][size] == 0)) {
            laige_fail_(run, name, error);
        }
    }
}

/* laige_open starts a run of so many ticks, unless the arguments say otherwise.
 * It passes over arguments that it does not know, but for a stray log. After an
 * error it has printed that, no tick runs, and laige_close returns 2.
 *
 * On Unix and Windows, whatever the game writes to stdout goes to stderr from here
 * on, so that stdout has only the hashes. Call it before the game prints. */
static inline void laige_open(laige_run *run, int argc, char *const *argv, uint64_t ticks, laige_visit visit, const void *state) {
    const char *step = getenv("LAIGE_STEP");
    memset(run, 0, sizeof *run);
    run->program_ = argc > 0 ? argv[0] : "laige";
    run->out_ = laige_take_stdout_();
    run->visit_ = visit;
    run->state_ = state;
    run->last_tick_ = ticks;
    run->stepping_ = step && strcmp(step, "1") == 0;
    run->identity.tick_rate = 60;
    laige_refuse_flag_(run, argc, argv, "--expect", "laige.h cannot check a baseline; send stdout to a file, and give both to laige-detcheck --compare");
    laige_refuse_flag_(run, argc, argv, "--hashes", "laige.h prints the hashes; send stdout to the file");
    laige_refuse_flag_(run, argc, argv, "--blackbox", "laige.h has no black box; record a log with --replay");
    /* The checker runs a scenario many times, and all but its plain runs stop early. */
    run->record_path_ = run->stepping_ ? NULL : laige_flag_(run, argc, argv, "--replay");

    const char *log = laige_flag_(run, argc, argv, "--log");
    run->replaying = log != NULL;
    if (log && run->record_path_ && laige_same_file_(log, run->record_path_)) {
        laige_fail_(run, log, "--replay would replace the log that --log plays; give it another name");
    } else if (log && !laige_reader_open(&run->reader_, log)) {
        char message[160];
        snprintf(message, sizeof message, "offset %" PRIu64 ": %s", (uint64_t)run->reader_.offset, run->reader_.error);
        laige_fail_(run, log, run->reader_.file_.data ? message : run->reader_.error);
    } else if (log && run->reader_.has_start) {
        laige_fail_(run, log, "the log starts from the save of a Go game, which only that game can play");
    } else if (log) {
        run->identity = run->reader_.identity;
        run->last_tick_ = run->reader_.frames;
    }
    for (int i = 1; i < argc && !log; i++) {
        /* Two runs that pass over a mistyped --log would agree, and prove nothing. */
        size_t size = strlen(argv[i]);
        bool is_output = strncmp(argv[i], "--replay=", 9) == 0 || strcmp(argv[i - 1], "--replay") == 0;
        if (size > 5 && strcmp(argv[i] + size - 5, ".lgrp") == 0 && !is_output) {
            laige_fail_(run, argv[i], "to play a log, give --log FILE");
        }
    }
    laige_number_flag_(run, argc, argv, "--ticks", &run->last_tick_);
    laige_number_flag_(run, argc, argv, "--seed", &run->identity.seed);
    if (log && (run->last_tick_ > run->reader_.frames || run->identity.seed != run->reader_.identity.seed)) {
        laige_fail_(run, log, "the log has another seed than --seed, or fewer ticks than --ticks");
    }
}

/* laige_step marks the end of one step of the tick, such as a system. A report
 * names the first step after which two runs differ. It costs nothing unless the
 * checker is looking for that. */
static inline void laige_step(laige_run *run, const char *label) {
    if (run->stepping_) {
        /* The state is kept now, because running the tick again could reroll a flaky bug. */
        laige_visitor v = {0, &run->records_};
        laige_record_(&v, LAIGE_SECTION_, *label ? label : "unnamed", 0);
        run->visit_(&v, run->state_);
    }
}

/* laige_report_ prints the hash of the tick that has ended, and hears what the checker wants next. */
static inline void laige_report_(laige_run *run) {
    char command[16];
    if (run->stepping_ && run->tick == 0) {
        fputs("laige-step 1\n", run->out_);
    }
    fprintf(run->out_, "%" PRIu64 " %016" PRIx64 "\n", run->tick, laige_hash(run->visit_, run->state_));
    /* If the game crashes later, the checker still gets the tick at which it went wrong. */
    fflush(run->out_);
    if (!run->stepping_) {
        return;
    }
    if (!fgets(command, sizeof command, stdin)) {
        run->ended_ = true;
    } else if (strncmp(command, "dump", 4) == 0) {
        run->ended_ = true;
        laige_step(run, run->tick == 0 ? "setup" : "end-of-tick");
        if (run->records_.failed || !laige_print_records_(run->out_, &run->records_)) {
            laige_fail_(run, "dump", "out of memory");
        }
    }
    run->records_.size = 0;
}

/* laige_next_with is laige_next for a game that has input of its own, such as a
 * bot's. That becomes the run's input, unless the run is replaying. */
static inline bool laige_next_with(laige_run *run, const void *input, size_t size) {
    if (!run->ended_ && !run->started_) {
        run->started_ = true;
        if (run->record_path_ && !laige_writer_open(&run->writer_, run->record_path_, run->identity)) {
            laige_fail_(run, run->record_path_, run->writer_.error);
        }
    }
    if (!run->ended_) {
        laige_report_(run);
    }
    if (run->ended_ || run->tick == run->last_tick_) {
        run->ended_ = true;
        return false;
    }
    run->tick++;
    if (!laige_reader_next(&run->reader_, &run->input, &run->input_size)) {
        run->input_.size = 0;
        laige_append_(&run->input_, input, size);
        run->input = run->input_.data;
        run->input_size = run->input_.size;
    }
    if (run->input_.failed) {
        laige_fail_(run, "input", "out of memory");
    }
    if (run->record_path_ && !laige_writer_add(&run->writer_, run->input, run->input_size)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (run->stepping_) {
        laige_visitor v = {0, &run->records_};
        laige_record_(&v, LAIGE_SECTION_, "start", 0);
        laige_bytes(&v, "input", run->input, run->input_size);
    }
    return !run->ended_;
}

/* laige_next ends a tick, or the set-up, and reports whether to run another. */
static inline bool laige_next(laige_run *run) { return laige_next_with(run, NULL, 0); }

/* laige_close ends the run, and returns the program's exit code: 0, or 2 after an error. */
static inline int laige_close(laige_run *run) {
    /* A game may leave its loop early, and its last tick still counts. */
    if (!run->ended_) {
        run->last_tick_ = run->tick;
        laige_next(run);
    }
    if (run->record_path_ && run->started_ && !laige_writer_close(&run->writer_)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (fflush(run->out_) != 0 || ferror(run->out_)) {
        laige_fail_(run, "stdout", "cannot write the hashes");
    }
    laige_reader_close(&run->reader_);
    free(run->records_.data);
    free(run->input_.data);
    return run->failed_ ? 2 : 0;
}
