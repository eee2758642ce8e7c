/* ---- The system ---- */

/* The system's own headers hide these functions from strict C99, and would take
 * names that games use, such as link, pause and close. So they get names of ours. */
#if !defined(LAIGE_NO_POSIX) && defined(__GNUC__) && (defined(__unix__) || defined(__APPLE__))
#define LAIGE_POSIX_
#include <sys/stat.h>
#include <sys/types.h>

#ifdef __APPLE__
#define LAIGE_SYMBOL_(name) __asm__("_" name)
#else
#define LAIGE_SYMBOL_(name) __asm__(name)
#endif
ssize_t laige_readlink_(const char *path, char *to, size_t size) LAIGE_SYMBOL_("readlink");
int laige_dup_(int descriptor) LAIGE_SYMBOL_("dup");
int laige_dup2_(int descriptor, int to) LAIGE_SYMBOL_("dup2");
FILE *laige_fdopen_(int descriptor, const char *mode) LAIGE_SYMBOL_("fdopen");

#elif defined(_WIN32) && defined(__GNUC__)
#ifdef __i386__
#define LAIGE_SYMBOL_(name) __asm__("_" name)
#else
#define LAIGE_SYMBOL_(name) __asm__(name)
#endif
int laige_dup_(int descriptor) LAIGE_SYMBOL_("_dup");
int laige_dup2_(int descriptor, int to) LAIGE_SYMBOL_("_dup2");
#define laige_fdopen_ _fdopen

#elif defined(_WIN32)
/* MSVC cannot rename a symbol. */
#include <io.h>
#define laige_dup_ _dup
#define laige_dup2_ _dup2
#define laige_fdopen_ _fdopen
#endif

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
