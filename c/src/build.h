/* ---- The build ---- */

#define LAIGE_QUOTE_(text) #text
#define LAIGE_TEXT_OF_(macro) LAIGE_QUOTE_(macro)

/* laige-detcheck --build defines this macro, to see that its flags have reached the program. */
#ifdef LAIGE_MATRIX_TARGET
/* laige_heap_is_filled_ looks at fresh memory, which is undefined, and so in no other build. */
static inline bool laige_heap_is_filled_(void) {
    enum { LAIGE_FRESH_ = 200 };
    unsigned char *volatile fresh = (unsigned char *)malloc(LAIGE_FRESH_);
    bool is_filled = fresh && fresh[0] != 0 && memcmp(fresh, fresh + 1, LAIGE_FRESH_ - 1) == 0;
    free(fresh);
    return is_filled;
}

/* laige_heap_falls_ reports whether each new block lies below the one before. */
static inline bool laige_heap_falls_(void) {
    enum { LAIGE_TRIED_ = 16 };
    void *volatile blocks[LAIGE_TRIED_];
    bool falls = true;
    for (size_t i = 0; i < LAIGE_TRIED_; i++) {
        blocks[i] = malloc(1000 + 100 * i);
        falls = falls && (i == 0 || (uintptr_t)blocks[i] < (uintptr_t)blocks[i - 1]);
    }
    for (size_t i = 0; i < LAIGE_TRIED_; i++) {
        free(blocks[i]);
    }
    return falls;
}

#if defined(__SANITIZE_ADDRESS__)
#define LAIGE_SANITIZED_
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LAIGE_SANITIZED_
#endif
#endif
#endif

/* laige_build_fact_ goes through what is known of the file that includes this one, as far as it
 * can make two runs differ. It gives names and values in turn, and then NULL. */
static inline const char *laige_build_fact_(size_t index) {
    const char *facts[] = {
#if defined(__clang__)
        "compiler", "clang " LAIGE_TEXT_OF_(__clang_major__) "." LAIGE_TEXT_OF_(__clang_minor__),
#elif defined(__GNUC__)
        "compiler", "gcc " LAIGE_TEXT_OF_(__GNUC__) "." LAIGE_TEXT_OF_(__GNUC_MINOR__),
#elif defined(_MSC_VER)
        "compiler", "msvc " LAIGE_TEXT_OF_(_MSC_VER),
#else
        "compiler", "unknown",
#endif

#if defined(_WIN32)
        "os", "windows",
#elif defined(__APPLE__)
        "os", "darwin",
#elif defined(__linux__)
        "os", "linux",
#endif

#if defined(__x86_64__) || defined(_M_X64)
        "arch", "amd64",
#elif defined(__i386__) || defined(_M_IX86)
        "arch", "386",
#elif defined(__aarch64__) || defined(_M_ARM64)
        "arch", "arm64",
#elif defined(__arm__) || defined(_M_ARM)
        "arch", "arm",
#elif defined(__s390x__)
        "arch", "s390x",
#elif defined(__wasm__)
        "arch", "wasm",
#endif

#if defined(__OPTIMIZE__)
        "optimized", "true",
#elif defined(__GNUC__)
        "optimized", "false",
#endif

#if defined(__FMA__) || defined(__FP_FAST_FMA) || defined(__ARM_FEATURE_FMA)
        "can_fuse", "true",
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
        "x87", "true",
#endif
#if defined(_LIBCPP_VERSION)
        "cxx_library", "libc++",
#elif defined(__GLIBCXX__)
        "cxx_library", "libstdc++",
#elif defined(_MSVC_STL_VERSION)
        "cxx_library", "msvc",
#endif
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
        "fast_math", "true",
#endif

#ifdef LAIGE_MATRIX_TARGET
        "matrix_target", LAIGE_TEXT_OF_(LAIGE_MATRIX_TARGET),
        "heap_filled", laige_heap_is_filled_() ? "true" : "false",
        "heap_falls", laige_heap_falls_() ? "true" : "false",
#endif
#ifdef LAIGE_SANITIZED_
        "sanitized", "true",
#endif
        NULL,
    };
    return facts[index];
}
