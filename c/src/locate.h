/* ---- A run under a debugger ---- */

/* With a tick in LAIGE_LOCATE, a run plays up to that tick. It then writes the fields and their
 * addresses to LAIGE_LOCATE_FILE, at the start and after each step. Each time it also calls this
 * function, at which the debugger stops to set its watchpoints. */
LAIGE_APART_ void laige_boundary_(void) {
    static volatile int calls;
    calls = calls + 1;
}

static inline void laige_open_locating_(laige_run *run) {
    /* The heap must be laid out alike whatever the file is, so its buffer is not from there. */
    static char buffer[4096];
    const char *path = getenv("LAIGE_LOCATE_FILE");
    FILE *file = path ? laige_fopen_(path, "w") : NULL;
    if (!file) {
        laige_fail_(run, "LAIGE_LOCATE_FILE", path ? strerror(errno) : "it is not set");
        return;
    }
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    run->out_ = file;
    if (run->first_wanted_ == 0) {
        /* Before the set-up there is no state to visit. */
        fputs("step start\n\n", file);
        laige_boundary_();
    }
}

static inline void laige_mark_boundary_(laige_run *run, const char *label) {
    run->records_.size = 0;
    laige_add_section_(&run->records_, label, run->visit_, run->state_, true);
    if (!laige_print_records_(run->out_, &run->records_)) {
        laige_fail_(run, "dump", "out of memory");
    }
    fflush(run->out_);
    laige_boundary_();
}
