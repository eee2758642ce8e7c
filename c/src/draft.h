/* ---- Files that appear whole ---- */

/* A draft is a log or a box that is written as PATH.tmp, and moved to PATH once it is whole. */
typedef struct {
    FILE *file;
    laige_buffer_ path, temporary;

    /* What is left of a log can be recovered, so it is never deleted. */
    bool is_log;
} laige_draft_;

/* laige_create_ makes the temporary file, or returns why it must not. */
static inline const char *laige_create_(laige_draft_ *d) {
    const char *temporary = (const char *)d->temporary.data, *magic = d->is_log ? "LGRP" : "LGBX";
    laige_file_ old = laige_look_at_((const char *)d->path.data, magic), leftover = laige_look_at_(temporary, magic);
    if (old.is_special || leftover.is_special) {
        return "this, or its .tmp file, is a directory, a device or a pipe; name an ordinary file";
    }
    if (old.has_data && !old.has_magic) {
        return d->is_log ? "the file exists and is not a log; choose another name" : "the file exists and is not a black box; choose another name";
    }
    if (leftover.has_data && d->is_log) {
        return "an earlier recording has left its .tmp file; save it with laige-replay --recover, or delete it";
    }
    if (leftover.has_data && !leftover.has_magic) {
        return "its .tmp file exists and is not a black box; choose another name";
    }
    /* A leftover may be a link, which must not be written through. */
    laige_remove_(temporary);
    d->file = laige_fopen_(temporary, "wb");
    if (!d->file) {
        return strerror(errno);
    }
#ifdef LAIGE_POSIX_
    /* A private file stays private. A file system without modes may refuse, and that is no error. */
    if (old.mode >= 0) {
        laige_chmod_(temporary, (unsigned)old.mode);
    }
#endif
    return NULL;
}

/* laige_open_draft_ returns an error or NULL. Close the draft in either case. */
static inline const char *laige_open_draft_(laige_draft_ *d, const char *path, bool is_log) {
    d->file = NULL;
    d->path = d->temporary = laige_new_buffer_(NULL);
    d->is_log = is_log;
    laige_append_(&d->path, path, strlen(path) + 1);
    if (!laige_follow_links_(&d->path)) {
        return "its symbolic links go round in a circle";
    }
    if (!d->path.failed) {
        laige_append_(&d->temporary, d->path.data, d->path.size - 1);
        laige_append_(&d->temporary, ".tmp", 5);
    }
    return d->path.failed || d->temporary.failed ? "out of memory" : laige_create_(d);
}

/* laige_close_draft_ moves the file into place, unless there has been an error. It returns the first error. */
static inline const char *laige_close_draft_(laige_draft_ *d, const char *error) {
    const char *temporary = (const char *)d->temporary.data;
    if (d->file) {
        if (!error && (fflush(d->file) != 0 || ferror(d->file))) {
            error = strerror(errno);
        }
        laige_sync_(d->file);
        if (fclose(d->file) != 0 && !error) {
            error = strerror(errno);
        }
        /* A whole file stays even if it cannot take its place, because a desync does not happen again. */
        if (!error) {
            error = laige_replace_(temporary, (const char *)d->path.data);
        } else if (!d->is_log) {
            laige_remove_(temporary);
        }
    }
    laige_free_buffer_(&d->path);
    laige_free_buffer_(&d->temporary);
    d->file = NULL;
    return error;
}
