/* ---- Writing logs ---- */

/* A writer records a log in PATH.tmp, and moves it to PATH once it is whole.
 * laige-replay --recover reads what a crash leaves. */
typedef struct {
    uint64_t frames;

    /* After a failure, error says what is wrong, and nothing more is written. */
    const char *error;

    FILE *file_;
    uint64_t sum_;
    laige_buffer_ path_, temporary_;
} laige_writer;

static inline void laige_write_(laige_writer *w, const void *data, size_t size) {
    if (!w->error && size > 0 && fwrite(data, 1, size, w->file_) != size) {
        w->error = strerror(errno);
    }
    w->sum_ = laige_fnv_(w->sum_, data, size);
}

/* laige_create_ makes the writer's temporary file, or returns why it must not. */
static inline const char *laige_create_(laige_writer *w) {
    const char *temporary = (const char *)w->temporary_.data;
    laige_file_ old = laige_look_at_((const char *)w->path_.data), leftover = laige_look_at_(temporary);
    if (old.is_special || leftover.is_special) {
        return "this, or its .tmp file, is a directory, a device or a pipe; name an ordinary file";
    }
    if (old.has_data && !old.is_log) {
        return "the file exists and is not a log; choose another name";
    }
    if (leftover.has_data) {
        return "an earlier recording has left its .tmp file; save it with laige-replay --recover, or delete it";
    }
    /* An empty leftover may be a link, which must not be written through. */
    remove(temporary);
    w->file_ = fopen(temporary, "wb");
    if (!w->file_) {
        return strerror(errno);
    }
#ifdef LAIGE_POSIX_
    /* A private log stays private. A file system without modes may refuse, and that is no error. */
    if (old.mode >= 0) {
        chmod(temporary, (mode_t)old.mode);
    }
#endif
    return NULL;
}

/* laige_writer_open starts a log. It replaces no file but another log. On Unix it
 * follows a symbolic link, and keeps the old file's mode. Close the writer,
 * whatever this returns. */
static inline bool laige_writer_open(laige_writer *w, const char *path, laige_identity id) {
    unsigned char header[LAIGE_HEADER_SIZE_] = {'L', 'G', 'R', 'P', 1};
    memset(w, 0, sizeof *w);
    w->sum_ = LAIGE_FNV_OFFSET_;
    laige_append_(&w->path_, path, strlen(path) + 1);
    if (!laige_follow_links_(&w->path_)) {
        w->error = "its symbolic links go round in a circle";
    } else if (!w->path_.failed) {
        laige_append_(&w->temporary_, w->path_.data, w->path_.size - 1);
        laige_append_(&w->temporary_, ".tmp", 5);
    }
    if (!w->error) {
        w->error = w->path_.failed || w->temporary_.failed ? "out of memory" : laige_create_(w);
    }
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
static inline bool laige_writer_add(laige_writer *w, const void *input, size_t size) {
    unsigned char head[LAIGE_FRAME_HEAD_SIZE_];
    if (!w->error && size > LAIGE_MAX_INPUT) {
        w->error = "a tick has over 1 MiB of input";
    }
    laige_put_(head, ++w->frames, 8);
    laige_put_(head + 8, size, 4);
    laige_write_(w, head, sizeof head);
    laige_write_(w, input, size);
    if (!w->error && fflush(w->file_) != 0) {
        w->error = strerror(errno);
    }
    return !w->error;
}

/* laige_writer_close finishes the log, and reports whether all of it was written. */
static inline bool laige_writer_close(laige_writer *w) {
    const char *path = (const char *)w->path_.data, *temporary = (const char *)w->temporary_.data;
    unsigned char trailer[LAIGE_TRAILER_SIZE_];
    laige_put_(trailer, w->frames, 8);
    laige_put_(trailer + 8, w->sum_, 8);
    laige_write_(w, trailer, sizeof trailer);
    if (w->file_ && fclose(w->file_) != 0 && !w->error) {
        w->error = strerror(errno);
    }
#ifdef _WIN32
    /* There rename replaces no file. */
    if (!w->error) {
        remove(path);
    }
#endif
    if (!w->error && rename(temporary, path) != 0) {
        w->error = strerror(errno);
    }
    free(w->path_.data);
    free(w->temporary_.data);
    const char *error = w->error;
    memset(w, 0, sizeof *w);
    w->error = error ? error : "the writer is closed";
    return !error;
}
