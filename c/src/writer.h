/* ---- Writing logs ---- */

/* A writer records a log in PATH.tmp, and moves it to PATH once it is whole.
 * laige-replay --recover reads what a crash leaves. */
typedef struct {
    uint64_t frames;

    /* After a failure, error says what is wrong, and nothing more is written. */
    const char *error;

    laige_draft_ draft_;
    uint64_t sum_;
} laige_writer;

static inline void laige_write_(laige_writer *w, const void *data, size_t size) {
    if (!w->error && size > 0 && fwrite(data, 1, size, w->draft_.file) != size) {
        w->error = strerror(errno);
    }
    w->sum_ = laige_fnv_(w->sum_, data, size);
}

/* laige_writer_open starts a log. It replaces no file but another log. On Unix it
 * follows a symbolic link, and keeps the old file's mode. Close the writer,
 * whatever this returns. */
LAIGE_API_ bool laige_writer_open(laige_writer *w, const char *path, laige_identity id) {
    unsigned char header[LAIGE_HEADER_SIZE_] = {'L', 'G', 'R', 'P', 1};
    memset(w, 0, sizeof *w);
    w->sum_ = LAIGE_FNV_OFFSET_;
    w->error = laige_open_draft_(&w->draft_, path, true);
    laige_put_(header + 8, id.seed, 8);
    laige_put_(header + 16, id.tick_rate, 4);
    laige_put_(header + 20, id.schema_hash, 8);
    laige_put_(header + 28, id.backend, 4);
    laige_put_(header + 32, id.config_hash, 8);
    laige_write_(w, header, sizeof header);
    return !w->error;
}

/* laige_writer_add records the input of the next tick. Call it before that tick
 * runs, so that a crash does not lose its own cause. */
LAIGE_API_ bool laige_writer_add(laige_writer *w, const void *input, size_t size) {
    unsigned char head[LAIGE_FRAME_HEAD_SIZE_];
    if (!w->error && size > LAIGE_MAX_INPUT) {
        w->error = "a tick has over 1 MiB of input";
    }
    laige_put_(head, ++w->frames, 8);
    laige_put_(head + 8, size, 4);
    laige_write_(w, head, sizeof head);
    laige_write_(w, input, size);
    if (!w->error && fflush(w->draft_.file) != 0) {
        w->error = strerror(errno);
    }
    return !w->error;
}

/* laige_writer_close finishes the log, and reports whether all of it was written. */
LAIGE_API_ bool laige_writer_close(laige_writer *w) {
    unsigned char trailer[LAIGE_TRAILER_SIZE_];
    laige_put_(trailer, w->frames, 8);
    laige_put_(trailer + 8, w->sum_, 8);
    laige_write_(w, trailer, sizeof trailer);
    const char *error = laige_close_draft_(&w->draft_, w->error);
    memset(w, 0, sizeof *w);
    w->error = error ? error : "the writer is closed";
    return !error;
}
