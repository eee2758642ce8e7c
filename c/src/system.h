/* ---- The system ---- */

#ifdef __cplusplus
#define LAIGE_EXTERN_ extern "C"
#else
#define LAIGE_EXTERN_
#endif

/* A hot function is on the path of each field. One that stands apart is never inlined,
 * which keeps that path short, and this header quick to compile. */
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define LAIGE_HOT_ static inline __attribute__((always_inline))
#else
#define LAIGE_HOT_ static inline
#endif
#ifdef __GNUC__
#define LAIGE_APART_ static __attribute__((noinline, unused))
#else
#define LAIGE_APART_ static inline
#endif

#if !defined(LAIGE_LIBRARY)
#define LAIGE_API_ static inline
#define LAIGE_HOT_API_ LAIGE_HOT_
#elif defined(_WIN32)
#define LAIGE_API_ LAIGE_EXTERN_ __declspec(dllexport)
#elif defined(__GNUC__)
#define LAIGE_API_ LAIGE_EXTERN_ __attribute__((visibility("default")))
#else
#define LAIGE_API_ LAIGE_EXTERN_
#endif
#ifdef LAIGE_LIBRARY
#define LAIGE_HOT_API_ LAIGE_API_
#endif

/* laige_version goes up when a function or a field of a struct is added, so that a binding can check its library. */
LAIGE_API_ int laige_version(void) { return 5; }

/* The system's own headers hide these functions from strict C99, and would take
 * names that games use, such as link, pause and close. So they get names of ours. */
#if defined(__APPLE__) || (defined(_WIN32) && defined(__i386__))
#define LAIGE_SYMBOL_(name) __asm__("_" name)
#else
#define LAIGE_SYMBOL_(name) __asm__(name)
#endif

#if !defined(LAIGE_NO_POSIX) && defined(__GNUC__) && (defined(__unix__) || defined(__APPLE__))
#define LAIGE_POSIX_
long laige_readlink_(const char *path, char *to, size_t size) LAIGE_SYMBOL_("readlink");
int laige_dup_(int descriptor) LAIGE_SYMBOL_("dup");
int laige_dup2_(int descriptor, int to) LAIGE_SYMBOL_("dup2");
FILE *laige_fdopen_(int descriptor, const char *mode) LAIGE_SYMBOL_("fdopen");
int laige_fileno_(FILE *file) LAIGE_SYMBOL_("fileno");
int laige_fsync_(int descriptor) LAIGE_SYMBOL_("fsync");
int laige_chmod_(const char *path, unsigned mode) LAIGE_SYMBOL_("chmod");

#elif defined(_WIN32) && defined(__GNUC__)
int laige_dup_(int descriptor) LAIGE_SYMBOL_("_dup");
int laige_dup2_(int descriptor, int to) LAIGE_SYMBOL_("_dup2");
#define laige_fdopen_ _fdopen
#define laige_fileno_ _fileno

#elif defined(_WIN32)
/* MSVC cannot rename a symbol. */
#include <io.h>
#define laige_dup_ _dup
#define laige_dup2_ _dup2
#define laige_fdopen_ _fdopen
#define laige_fileno_ _fileno
#endif

#ifdef _WIN32
/* These agree with <windows.h>, which may come before or after. */
LAIGE_EXTERN_ __declspec(dllimport) int __stdcall MoveFileExW(const wchar_t *from, const wchar_t *to, unsigned long flags);
LAIGE_EXTERN_ __declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned page, unsigned long flags, const char *from, int size, wchar_t *to, int room);

typedef struct {
    wchar_t text[4096];
} laige_wide_;

/* laige_widen_ takes a path as UTF-8 if it is that, and else in the system's code page, as main's
 * arguments are. One that is too long becomes empty, which names no file. */
static inline const wchar_t *laige_widen_(laige_wide_ *to, const char *path) {
    enum { LAIGE_SYSTEM_PAGE_ = 0, LAIGE_UTF8_ = 65001, LAIGE_ONLY_VALID_ = 8, LAIGE_ROOM_ = sizeof to->text / sizeof *to->text };
    if (!MultiByteToWideChar(LAIGE_UTF8_, LAIGE_ONLY_VALID_, path, -1, to->text, LAIGE_ROOM_) &&
        !MultiByteToWideChar(LAIGE_SYSTEM_PAGE_, 0, path, -1, to->text, LAIGE_ROOM_)) {
        to->text[0] = 0;
    }
    return to->text;
}

LAIGE_APART_ FILE *laige_fopen_(const char *path, const char *mode) {
    laige_wide_ wide;
    const wchar_t wide_mode[3] = {(wchar_t)mode[0], (wchar_t)mode[1], 0};
    return _wfopen(laige_widen_(&wide, path), wide_mode);
}

LAIGE_APART_ int laige_remove_(const char *path) {
    laige_wide_ wide;
    return _wremove(laige_widen_(&wide, path));
}
#define LAIGE_NOTHING_ "NUL"
#else
#define laige_fopen_ fopen
#define laige_remove_ remove
#define LAIGE_NOTHING_ "/dev/null"
#endif

/* laige_take_stdin_ returns a stream with what stdin had, and leaves stdin empty, so that a game's
 * console cannot read the checker's commands. Where that cannot be done, it returns stdin itself. */
static inline FILE *laige_take_stdin_(void) {
#if defined(LAIGE_POSIX_) || defined(_WIN32)
    static FILE *taken;
    FILE *nothing = taken ? NULL : fopen(LAIGE_NOTHING_, "r");
    if (nothing) {
        int copy = laige_dup_(0);
        taken = copy < 0 ? NULL : laige_fdopen_(copy, "r");
        if (taken) {
            laige_dup2_(laige_fileno_(nothing), 0);
        }
        fclose(nothing);
    }
    if (taken) {
        return taken;
    }
#endif
    return stdin;
}

/* laige_take_stdout_ returns a stream that goes where stdout went, and points stdout
 * at stderr. Where that cannot be done, it returns stdout itself. */
static inline FILE *laige_take_stdout_(void) {
#if defined(LAIGE_POSIX_) || defined(_WIN32)
    /* A second run in one process must not take what is stderr by then. */
    static FILE *taken;
    if (!taken) {
        int copy = laige_dup_(1);
        taken = copy < 0 ? NULL : laige_fdopen_(copy, "w");
    }
    if (taken) {
        /* What the game has printed so far may still be in the buffer, so the flush comes second. */
        laige_dup2_(2, 1);
        fflush(stdout);
        return taken;
    }
#endif
    return stdout;
}
