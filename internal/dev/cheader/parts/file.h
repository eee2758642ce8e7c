/* ---- Files ---- */

/* A file is what lies at a path. Without POSIX, one that cannot be read counts as none. */
typedef struct {
    bool is_special, has_data, has_magic;

    /* mode is -1 if there is no file, or if its mode is unknown. */
    int mode;
} laige_file_;

static inline laige_file_ laige_look_at_(const char *path, const char *magic) {
    laige_file_ found = {false, false, false, -1};
#ifdef LAIGE_POSIX_
    struct stat status;
    if (stat(path, &status) == 0) {
        found.is_special = !S_ISREG(status.st_mode);
        found.has_data = status.st_size > 0;
        found.mode = (int)(status.st_mode & 0777);
    }
#endif
    /* Opening a pipe could block. */
    FILE *file = found.is_special ? NULL : fopen(path, "rb");
    if (file) {
        char start[4] = "";
        found.has_data = fread(start, 1, 4, file) > 0;
        found.has_magic = memcmp(start, magic, 4) == 0;
        fclose(file);
    }
    return found;
}

/* laige_same_file_ reports whether two paths are known to lead to one file. */
static inline bool laige_same_file_(const char *a, const char *b) {
#if defined(LAIGE_POSIX_)
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
#elif defined(_WIN32)
    char first[4096], second[4096];
    return _fullpath(first, a, sizeof first) && _fullpath(second, b, sizeof second) && _stricmp(first, second) == 0;
#else
    return strcmp(a, b) == 0;
#endif
}

/* laige_follow_links_ replaces a path, which ends in a 0, by the one that its symbolic
 * links lead to. A rename would replace the link itself. It returns false for a circle. */
static inline bool laige_follow_links_(laige_buffer_ *path) {
#ifdef LAIGE_POSIX_
    for (int links = 0; !path->failed; links++) {
        char next[4096];
        ssize_t size = laige_readlink_((const char *)path->data, next, sizeof next - 1);
        if (size <= 0 || links == 40) {
            return size <= 0;
        }
        next[size] = 0;
        while (path->size > 0 && (next[0] == '/' || path->data[path->size - 1] != '/')) {
            path->size--;
        }
        laige_append_(path, next, (size_t)size + 1);
    }
#endif
    (void)path;
    return true;
}

/* laige_sync_ asks for a file to reach the disk, where that can be done. */
static inline void laige_sync_(FILE *file) {
#ifdef LAIGE_POSIX_
    laige_fsync_(laige_fileno_(file));
#endif
    (void)file;
}

/* laige_replace_ renames a file over another in one step, or returns why it cannot. */
static inline const char *laige_replace_(const char *from, const char *to) {
#ifdef _WIN32
    enum { REPLACE_EXISTING = 1 };
    return MoveFileExA(from, to, REPLACE_EXISTING) ? NULL : "the file cannot be replaced; another program may have it open";
#else
    return rename(from, to) == 0 ? NULL : strerror(errno);
#endif
}
