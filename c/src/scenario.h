/* ---- Scenarios ---- */

/* A save writes the game's own save, if that fits in so much room, and returns the size that it
 * needs. If it has to be called again, the room is large enough. */
typedef size_t (*laige_save_function_)(void *context, void *to, size_t room);

/* A load puts the game in the state of a save, which may be from another process, and reports whether it could. */
typedef bool (*laige_load_function_)(void *context, const void *from, size_t size);

/* A take makes a snapshot, which has to live only in this process, and returns its handle. The
 * handle old is NULL or one that is no longer needed, which it may fill again or must free. */
typedef void *(*laige_take_function_)(void *context, void *old);
/* A restore puts the game back in the state of a snapshot, which may be restored again. */
typedef void (*laige_restore_function_)(void *context, void *snapshot);

typedef struct {
    void *snapshot;
    uint64_t tick;
} laige_slot_;

/* The mode of a run says who listens. */
typedef enum {
    LAIGE_PLAIN_,      /* It only prints its hashes. */
    LAIGE_TEXT_STEPS_, /* It speaks version 1 of the step protocol. */
    LAIGE_BOX_STEPS_,  /* It speaks version 3, and goes on to one of the next two modes if it is told to. */
    LAIGE_STREAMING_,
    LAIGE_DRIVEN_,
    LAIGE_LOCATING_ /* It runs under a debugger. */
} laige_mode_;

/* A run is a whole scenario for laige-detcheck. It owns stdin and stdout. */
typedef struct {
    /* identity is that of --log, or has the seed of --seed or of the box that is replayed.
     * To record another, change it before the first laige_next. */
    laige_identity identity;

    /* tick counts from 1. Its input is valid until the next laige_next. */
    uint64_t tick;
    const unsigned char *input;
    size_t input_size;

    /* replaying is set if the input comes from --log, or from the box that is replayed. */
    bool replaying;

    laige_mode_ mode_;
    FILE *in_, *out_;

    /* signless_ is where the checker wants both hashes of each tick, or NULL. is_signless_ makes the run print the second. */
    FILE *signless_;
    bool is_signless_;

    const char *program_, *record_path_, *box_path_;
    laige_visit visit_;
    const void *state_;
    uint64_t last_tick_;
    bool started_, closing_, ended_, failed_;

    laige_save_function_ save_;
    laige_load_function_ load_;
    void *saves_context_;
    laige_take_function_ take_;
    laige_restore_function_ restore_;
    void *snapshots_context_;

    /* The ticks before this one are of no interest to the checker. */
    uint64_t first_wanted_;

    /* has_given_input_ is set if input_ has come from the checker. */
    bool has_given_input_;

    laige_box *box_;
    laige_reader reader_;
    laige_writer writer_;
    laige_buffer_ records_, input_, payload_, slots_;
} laige_run;

/* These are for a binding in another language, which does not know how the structs are laid out. */
LAIGE_API_ size_t laige_run_size(void) { return sizeof(laige_run); }
LAIGE_API_ size_t laige_marks_size(void) { return sizeof(laige_marks); }
LAIGE_API_ uint64_t laige_run_seed(const laige_run *run) { return run->identity.seed; }
LAIGE_API_ uint64_t laige_run_tick(const laige_run *run) { return run->tick; }
LAIGE_API_ const unsigned char *laige_run_input(const laige_run *run, size_t *size) {
    *size = run->input_size;
    return run->input;
}

LAIGE_APART_ void laige_fail_(laige_run *run, const char *subject, const char *error) {
    if (!run->failed_) {
        fprintf(stderr, "%s: %s: %s\n", run->program_, subject, error);
    }
    run->failed_ = run->ended_ = true;
}

/* laige_variable_ reports whether the environment has a number under a name. */
static inline bool laige_variable_(const char *name, uint64_t *number) {
    const char *text = getenv(name);
    if (text && *text) {
        *number = strtoull(text, NULL, 10);
    }
    return text && *text;
}

static inline bool laige_is_skipping_(const laige_run *run) { return run->tick < run->first_wanted_; }

/* laige_check_box_ ends a run whose box has stopped. Unlike a shipped game, a check must not go on without it. */
static inline void laige_check_box_(laige_run *run) {
    if (laige_box_error(run->box_)) {
        char subject[64] = "the state cannot be recorded";
        if (run->box_ && run->box_->journal_.blocks.complaint[0]) {
            snprintf(subject, sizeof subject, "by tick %" PRIu64, run->tick);
        }
        laige_fail_(run, subject, laige_box_error(run->box_));
    }
}

/* laige_open_box_ gives a run a box that takes no claim of the game's on trust. */
static inline void laige_open_box_(laige_run *run, const laige_box_options *options) {
    run->box_ = laige_box_new(run->visit_, run->state_, options);
    if (run->box_) {
        run->box_->journal_.blocks.verifies = true;
    }
}
