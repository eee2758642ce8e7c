/* ---- Files ---- */

/* A status has a file's type and mode, and numbers that tell it from all other files. */
typedef struct {
    unsigned mode;
    uint64_t size, device, inode;
} laige_status_;

enum { LAIGE_TYPE_BITS_ = 0170000, LAIGE_REGULAR_ = 0100000 };

#if defined(LAIGE_POSIX_) && defined(__linux__)
/* <sys/stat.h> would take the name stat, which games use. This call has one layout on
 * every CPU, so it needs no header. An old or a static C library may lack it. */
typedef struct {
    uint32_t unused[7];
    uint16_t mode;
    uint64_t inode, size, times[11];
    uint32_t device[2];
    uint64_t spare[14];
} laige_statx_result_;
int laige_statx_(int folder, const char *path, int flags, unsigned wanted, laige_statx_result_ *result) LAIGE_SYMBOL_("statx") __attribute__((weak));

static inline bool laige_get_status_(const char *path, laige_status_ *status) {
    enum { LAIGE_HERE_ = -100, LAIGE_BASICS_ = 0x7ff };
    laige_statx_result_ found;
    if (!laige_statx_ || laige_statx_(LAIGE_HERE_, path, 0, LAIGE_BASICS_, &found) != 0) {
        return false;
    }
    laige_status_ known = {found.mode, found.size, (uint64_t)found.device[0] << 32 | found.device[1], found.inode};
    *status = known;
    return true;
}
#elif defined(LAIGE_POSIX_)
#include <sys/stat.h>

static inline bool laige_get_status_(const char *path, laige_status_ *status) {
    struct stat found;
    if (stat(path, &found) != 0) {
        return false;
    }
    laige_status_ known = {(unsigned)found.st_mode, (uint64_t)found.st_size, (uint64_t)found.st_dev, (uint64_t)found.st_ino};
    *status = known;
    return true;
}
#else
static inline bool laige_get_status_(const char *path, laige_status_ *status) {
    (void)path;
    (void)status;
    return false;
}
#endif

/* A file is what lies at a path. Without a status, one that cannot be read counts as none. */
typedef struct {
    bool is_special, has_data, has_magic;

    /* mode is -1 if there is no file, or if its mode is unknown. */
    int mode;
} laige_file_;

static inline laige_file_ laige_look_at_(const char *path, const char *magic) {
    laige_file_ found = {false, false, false, -1};
    laige_status_ status;
    if (laige_get_status_(path, &status)) {
        found.is_special = (status.mode & LAIGE_TYPE_BITS_) != LAIGE_REGULAR_;
        found.has_data = status.size > 0;
        found.mode = (int)(status.mode & 0777);
    }
    /* Opening a pipe could block. */
    FILE *file = found.is_special ? NULL : laige_fopen_(path, "rb");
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
#ifdef _WIN32
    char first[4096], second[4096];
    return _fullpath(first, a, sizeof first) && _fullpath(second, b, sizeof second) && _stricmp(first, second) == 0;
#else
    laige_status_ first, second;
    if (laige_get_status_(a, &first) && laige_get_status_(b, &second)) {
        return first.device == second.device && first.inode == second.inode;
    }
    return strcmp(a, b) == 0;
#endif
}

/* laige_follow_links_ replaces a path, which ends in a 0, by the one that its symbolic
 * links lead to. A rename would replace the link itself. It returns false for a circle. */
static inline bool laige_follow_links_(laige_buffer_ *path) {
#ifdef LAIGE_POSIX_
    for (int links = 0; !path->failed; links++) {
        char next[4096];
        long size = laige_readlink_((const char *)path->data, next, sizeof next - 1);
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
    enum { LAIGE_REPLACE_ = 1 };
    laige_wide_ wide_from, wide_to;
    if (MoveFileExW(laige_widen_(&wide_from, from), laige_widen_(&wide_to, to), LAIGE_REPLACE_)) {
        return NULL;
    }
    return "the old file cannot be replaced, perhaps because another program has it open; the new one lies beside it, with .tmp after its name";
#else
    return rename(from, to) == 0 ? NULL : strerror(errno);
#endif
}
