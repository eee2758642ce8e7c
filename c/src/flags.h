/* ---- The flags of a run ---- */

/* laige_flag_ returns the value of the last "NAME VALUE" or "NAME=VALUE", or NULL. */
LAIGE_APART_ const char *laige_flag_(laige_run *run, int argc, char *const *argv, const char *name) {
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

static inline void laige_open_log_(laige_run *run, const char *log) {
    if (run->record_path_ && laige_same_file_(log, run->record_path_)) {
        laige_fail_(run, log, "--replay would replace the log that --log plays; give it another name");
    } else if (!laige_reader_open(&run->reader_, log)) {
        char message[160];
        snprintf(message, sizeof message, "offset %" PRIu64 ": %s", (uint64_t)run->reader_.offset, run->reader_.error);
        laige_fail_(run, log, run->reader_.file_.data ? message : run->reader_.error);
    } else if (run->reader_.has_start) {
        laige_fail_(run, log, "the log starts from the save of a Go game, which only that game can play");
    } else {
        run->identity = run->reader_.identity;
        run->last_tick_ = run->reader_.frames;
    }
}

/* Two runs that pass over a mistyped --log would agree, and prove nothing. */
static inline void laige_refuse_stray_logs_(laige_run *run, int argc, char *const *argv) {
    for (int i = 1; i < argc; i++) {
        size_t size = strlen(argv[i]);
        bool is_output = strncmp(argv[i], "--replay=", 9) == 0 || strcmp(argv[i - 1], "--replay") == 0;
        if (size > 5 && strcmp(argv[i] + size - 5, ".lgrp") == 0 && !is_output) {
            laige_fail_(run, argv[i], "to play a log, give --log FILE");
        }
    }
}

static inline void laige_read_flags_(laige_run *run, int argc, char *const *argv) {
    laige_refuse_flag_(run, argc, argv, "--expect", "laige.h cannot check a baseline; send stdout to a file, and give both to laige-detcheck --compare");
    laige_refuse_flag_(run, argc, argv, "--hashes", "laige.h prints the hashes; send stdout to the file");
    /* The checker runs a scenario many times, and all but its plain runs stop early. */
    if (run->mode_ == LAIGE_PLAIN_) {
        run->record_path_ = laige_flag_(run, argc, argv, "--replay");
        run->box_path_ = laige_flag_(run, argc, argv, "--blackbox");
    }
    const char *log = laige_flag_(run, argc, argv, "--log");
    run->replaying = log != NULL;
    if (log) {
        laige_open_log_(run, log);
    } else {
        laige_refuse_stray_logs_(run, argc, argv);
    }
    laige_number_flag_(run, argc, argv, "--ticks", &run->last_tick_);
    laige_number_flag_(run, argc, argv, "--seed", &run->identity.seed);
    if (log && (run->last_tick_ > run->reader_.frames || run->identity.seed != run->reader_.identity.seed)) {
        laige_fail_(run, log, "the log has another seed than --seed, or fewer ticks than --ticks");
    }
}
