/* laige.h lets laige-detcheck name the tick, the step and the field at which two
 * runs of a C or C++ engine part. It is C99, and has no file to compile or link.
 * On Unix it calls stat, chmod and readlink, unless LAIGE_NO_POSIX is defined.
 * Otherwise it needs only the standard library.
 *
 * Write one function that visits your state. It feeds both the hash and the dump,
 * so the two cannot disagree:
 *
 *     static void visit(laige_visitor *v, const void *state) {
 *         const Game *g = (const Game *)state;
 *         laige_int(v, "score", g->score);
 *         for (int i = 0; i < g->count; i++) {
 *             laige_enter_at(v, "unit", i);
 *             laige_float(v, "x", g->units[i].x);      // unit[3].x
 *             laige_leave(v);
 *         }
 *     }
 *
 * Then run the game without its window:
 *
 *     laige_run run;
 *     laige_open(&run, argc, argv, 600, visit, &game);
 *     setup(&game, run.identity.seed);
 *     while (laige_next(&run)) {
 *         move(&game, run.input, run.input_size);
 *         laige_step(&run, "move");
 *     }
 *     return laige_close(&run);
 *
 * That program prints a hash for each tick and speaks the step protocol. It takes
 * --ticks N, --seed N, --log FILE to play a log, and --replay FILE to record one.
 * It refuses --expect, --hashes and --blackbox, and leaves other flags to the game.
 *
 * The file has three parts: visitors, logs and runs. A live game needs only
 * laige_hash and the log writer. Names that end in _ are private. */
#ifndef LAIGE_H
#define LAIGE_H

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(LAIGE_NO_POSIX) && defined(__GNUC__) && (defined(__unix__) || defined(__APPLE__))
#define LAIGE_POSIX_
#include <sys/stat.h>
#include <sys/types.h>

/* This is readlink. <unistd.h> hides that from strict C99, and would take names
 * that games use, such as link, pause and close. */
#ifdef __APPLE__
ssize_t laige_readlink_(const char *path, char *to, size_t size) __asm__("_readlink");
#else
ssize_t laige_readlink_(const char *path, char *to, size_t size) __asm__("readlink");
#endif
#endif

/* ---- Bytes ---- */

#define LAIGE_FNV_OFFSET_ UINT64_C(0xcbf29ce484222325)

static inline uint64_t laige_fnv_(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* Numbers are little-endian, in hashes and in logs, whatever the CPU. */
static inline void laige_put_(unsigned char *to, uint64_t value, int size) {
    for (int i = 0; i < size; i++) {
        to[i] = (unsigned char)(value >> 8 * i);
    }
}

static inline uint64_t laige_get_(const unsigned char *from, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++) {
        value |= (uint64_t)from[i] << 8 * i;
    }
    return value;
}

/* A buffer grows as needed. Once memory has run out, it stays failed. */
typedef struct {
    unsigned char *data;
    size_t size, capacity;
    bool failed;
} laige_buffer_;

static inline void laige_append_(laige_buffer_ *b, const void *data, size_t size) {
    if (b->failed || size == 0) {
        return;
    }
    if (size > b->capacity - b->size) {
        size_t capacity = 2 * b->capacity + size;
        void *grown = b->capacity < SIZE_MAX / 4 && size < SIZE_MAX / 4 ? realloc(b->data, capacity) : NULL;
        if (!grown) {
            b->failed = true;
            return;
        }
        b->data = (unsigned char *)grown;
        b->capacity = capacity;
    }
    memcpy(b->data + b->size, data, size);
    b->size += size;
}

/* ---- Visitors ---- */

/* A visitor turns each field into a record: a kind, a name that ends in a 0, and
 * a u64. For text and bytes that is a length, and the bytes follow. The hash is
 * that of the records, and the dump prints them. */
typedef struct {
    uint64_t hash_;
    laige_buffer_ *records_; /* This is NULL if only the hash is wanted. */
} laige_visitor;

/* A visit calls the functions below for each part of the state, in an order that
 * depends on nothing but the state. Leave out pointers, padding and timers. */
typedef void (*laige_visit)(laige_visitor *v, const void *state);

enum {
    LAIGE_INT_ = 'i', LAIGE_UINT_ = 'u', LAIGE_BOOL_ = 'b', LAIGE_FLOAT_ = 'f', LAIGE_DOUBLE_ = 'd',
    LAIGE_TEXT_ = 't', LAIGE_BYTES_ = 'x', LAIGE_ENTER_ = '{', LAIGE_ENTER_AT_ = '[', LAIGE_LEAVE_ = '}',
    LAIGE_SECTION_ = 's'
};

static inline void laige_emit_(laige_visitor *v, const void *data, size_t size) {
    v->hash_ = laige_fnv_(v->hash_, data, size);
    if (v->records_) {
        laige_append_(v->records_, data, size);
    }
}

static inline void laige_record_(laige_visitor *v, unsigned char kind, const char *name, uint64_t value) {
    unsigned char bytes[8];
    laige_put_(bytes, value, 8);
    laige_emit_(v, &kind, 1);
    laige_emit_(v, name, strlen(name) + 1);
    laige_emit_(v, bytes, 8);
}

/* An integer of any width gives the same hash for the same value. */
static inline void laige_int(laige_visitor *v, const char *name, int64_t value) {
    laige_record_(v, LAIGE_INT_, name, (uint64_t)value);
}

static inline void laige_uint(laige_visitor *v, const char *name, uint64_t value) {
    laige_record_(v, LAIGE_UINT_, name, value);
}

static inline void laige_bool(laige_visitor *v, const char *name, bool value) {
    laige_record_(v, LAIGE_BOOL_, name, value);
}

/* Floats count by their bits, and two with other bits never print alike. */
static inline void laige_float(laige_visitor *v, const char *name, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_record_(v, LAIGE_FLOAT_, name, bits);
}

static inline void laige_double(laige_visitor *v, const char *name, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    laige_record_(v, LAIGE_DOUBLE_, name, bits);
}

/* laige_text takes a string that ends in a 0, and counts NULL as an empty one. */
static inline void laige_text(laige_visitor *v, const char *name, const char *value) {
    size_t size = value ? strlen(value) : 0;
    laige_record_(v, LAIGE_TEXT_, name, size);
    laige_emit_(v, value, size);
}

/* laige_bytes takes memory as one field. Do not use it for a struct, whose padding may hold anything. */
static inline void laige_bytes(laige_visitor *v, const char *name, const void *data, size_t size) {
    laige_record_(v, LAIGE_BYTES_, name, size);
    laige_emit_(v, data, size);
}

/* The fields up to the next laige_leave are called name.field, or name[index].field.
 * A field with the name "" is then called just name[index]. Scopes nest. */
static inline void laige_enter(laige_visitor *v, const char *name) { laige_record_(v, LAIGE_ENTER_, name, 0); }

static inline void laige_enter_at(laige_visitor *v, const char *name, int64_t index) {
    laige_record_(v, LAIGE_ENTER_AT_, name, (uint64_t)index);
}

static inline void laige_leave(laige_visitor *v) { laige_record_(v, LAIGE_LEAVE_, "", 0); }

/* laige_hash returns the hash of a state. It is the same on every platform and in
 * every release, so peers can exchange it. */
static inline uint64_t laige_hash(laige_visit visit, const void *state) {
    laige_visitor v = {LAIGE_FNV_OFFSET_, NULL};
    visit(&v, state);
    return v.hash_;
}

/* A decimal is a whole number, with its lowest digit first. It has room for any
 * double, once that is multiplied by a power of ten. */
#define LAIGE_DIGITS_ 780
typedef struct {
    unsigned char digits[LAIGE_DIGITS_];
    int count;
} laige_decimal_;

/* laige_decimal_of_ gives number * 2^power. For a negative power it gives
 * number * 5^-power, which has the same digits. */
static inline void laige_decimal_of_(laige_decimal_ *d, uint64_t number, int power) {
    memset(d, 0, sizeof *d);
    for (; number > 0; number /= 10) {
        d->digits[d->count++] = (unsigned char)(number % 10);
    }
    for (int left = abs(power); left > 0;) {
        uint64_t factor = 1, carry = 0;
        for (; left > 0 && factor < UINT64_C(1) << 56; left--) {
            factor *= power < 0 ? 5u : 2u;
        }
        for (int i = 0; i < d->count || carry > 0; i++) {
            carry += d->digits[i] * factor;
            d->digits[i] = (unsigned char)(carry % 10);
            carry /= 10;
            d->count += i == d->count;
        }
    }
}

static inline int laige_compare_decimals_(const laige_decimal_ *a, const laige_decimal_ *b) {
    int i = (a->count > b->count ? a->count : b->count) - 1;
    while (i > 0 && a->digits[i] == b->digits[i]) {
        i--;
    }
    return a->digits[i] - b->digits[i];
}

/* laige_round_decimal_ rounds off the lowest digits. A tie goes to the even digit. */
static inline void laige_round_decimal_(laige_decimal_ *d, int dropped) {
    bool breaks_tie = d->digits[dropped] % 2 == 1;
    for (int i = 0; i < dropped - 1; i++) {
        breaks_tie = breaks_tie || d->digits[i] != 0;
    }
    bool carry = dropped > 0 && d->digits[dropped - 1] + breaks_tie > 5;
    memset(d->digits, 0, (size_t)dropped);
    for (int i = dropped; carry; i++) {
        d->digits[i] = (unsigned char)((d->digits[i] + 1) % 10);
        carry = d->digits[i] == 0;
        d->count += i == d->count;
    }
}

/* laige_print_decimal_ prints the fewest digits that give back mantissa * 2^power.
 * It uses integers alone, because printf follows the locale and the rounding mode
 * that the game has set. At a power of two, the gap to the number below is half as wide. */
static inline void laige_print_decimal_(uint64_t mantissa, int power, bool half_gap) {
    laige_decimal_ low, exact, high, rounded;
    char digits[20];
    int count = 0, slack = mantissa % 2 == 0;
    laige_decimal_of_(&low, 4 * mantissa - (half_gap ? 1 : 2), power - 2);
    laige_decimal_of_(&exact, 4 * mantissa, power - 2);
    laige_decimal_of_(&high, 4 * mantissa + 2, power - 2);
    /* All between low and high reads back as the number, and so do they if its mantissa is even. */
    do {
        rounded = exact;
        laige_round_decimal_(&rounded, exact.count - ++count);
    } while (laige_compare_decimals_(&low, &rounded) >= slack || laige_compare_decimals_(&rounded, &high) >= slack);
    for (int i = 0; i < count; i++) {
        digits[i] = (char)('0' + rounded.digits[rounded.count - 1 - i]);
    }
    int exponent = rounded.count - 1 + (power < 2 ? power - 2 : 0);
    if (exponent < -4 || exponent > 20) {
        printf("%.1s%s%.*se%+03d", digits, count > 1 ? "." : "", count - 1, digits + 1, exponent);
    } else if (exponent < 0) {
        printf("0.%.*s%.*s", -exponent - 1, "000", count, digits);
    } else if (count <= exponent + 1) {
        printf("%.*s%.*s", count, digits, exponent + 1 - count, "00000000000000000000");
    } else {
        printf("%.*s.%.*s", exponent + 1, digits, count - exponent - 1, digits + exponent + 1);
    }
}

/* laige_print_float_ goes by the bits, so that -ffast-math hides no NaN and no subnormal. */
static inline void laige_print_float_(uint64_t bits, bool narrow) {
    int fraction_bits = narrow ? 23 : 52, most_exponent = narrow ? 0xff : 0x7ff;
    int exponent = (int)(bits >> fraction_bits) & most_exponent;
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1), sign = UINT64_C(1) << (narrow ? 31 : 63);
    if (exponent == most_exponent && fraction != 0) {
        printf("NaN(0x%" PRIx64 ")", bits);
        return;
    }
    fputs(bits & sign ? "-" : "", stdout);
    bits &= ~sign;
    if (exponent == most_exponent || bits == 0) {
        fputs(bits == 0 ? "0" : "Inf", stdout);
    } else if (exponent == 0) {
        printf("0x%" PRIx64 "p%d", fraction, narrow ? -149 : -1074);
    } else {
        int power = exponent - (narrow ? 150 : 1075);
        laige_print_decimal_(fraction | UINT64_C(1) << fraction_bits, power, fraction == 0 && exponent > 1);
    }
}

/* laige_print_escaped_ keeps text on one line and in one word. */
static inline void laige_print_escaped_(const unsigned char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        printf(text[i] <= ' ' || text[i] == 0x7f || text[i] == '\\' ? "\\x%02x" : "%c", text[i]);
    }
}

/* A longer value prints as its start, its size and its hash. */
#define LAIGE_MOST_PRINTED_ 48

static inline void laige_print_value_(int kind, uint64_t value, const unsigned char *data) {
    size_t shown = value < LAIGE_MOST_PRINTED_ ? (size_t)value : LAIGE_MOST_PRINTED_;
    switch (kind) {
    case LAIGE_INT_:
        printf("%" PRId64, (int64_t)value);
        return;
    case LAIGE_UINT_:
        printf("%" PRIu64, value);
        return;
    case LAIGE_BOOL_:
        fputs(value ? "true" : "false", stdout);
        return;
    case LAIGE_TEXT_:
        putchar('"');
        laige_print_escaped_(data, shown);
        break;
    case LAIGE_BYTES_:
        fputs("x:", stdout);
        for (size_t i = 0; i < shown; i++) {
            printf("%02x", data[i]);
        }
        break;
    default:
        laige_print_float_(value, kind == LAIGE_FLOAT_);
        return;
    }
    if (shown < value) {
        printf("...%" PRIu64 ",%016" PRIx64, value, laige_fnv_(LAIGE_FNV_OFFSET_, data, (size_t)value));
    }
    fputs(kind == LAIGE_TEXT_ ? "\"" : "", stdout);
}

/* laige_print_name_ prints a field's name after those of its scopes, each of
 * which ends in a 0. */
static inline void laige_print_name_(const laige_buffer_ *scopes, const char *name) {
    size_t printed = 0;
    for (size_t next = 0; next <= scopes->size;) {
        const char *part = next < scopes->size ? (const char *)scopes->data + next : name;
        size_t size = strlen(part);
        fputs(printed > 0 && size > 0 && part[0] != '[' ? "." : "", stdout);
        laige_print_escaped_((const unsigned char *)part, size);
        printed += size;
        next += size + 1;
    }
    fputs(printed > 0 ? " " : "value ", stdout);
}

/* laige_print_records_ prints records as the sections of a dump. It returns false
 * if memory runs out. */
static inline bool laige_print_records_(const laige_buffer_ *records) {
    laige_buffer_ scopes = {NULL, 0, 0, false};
    for (size_t next = 0; next < records->size && !scopes.failed;) {
        int kind = records->data[next];
        const char *name = (const char *)records->data + next + 1;
        const unsigned char *data = (const unsigned char *)name + strlen(name) + 1 + 8;
        uint64_t value = laige_get_(data - 8, 8);
        char index[24] = "";
        switch (kind) {
        case LAIGE_SECTION_:
            fputs(next > 0 ? "\nstep " : "step ", stdout);
            scopes.size = 0;
            laige_print_escaped_((const unsigned char *)name, strlen(name));
            putchar('\n');
            break;
        case LAIGE_ENTER_:
        case LAIGE_ENTER_AT_:
            if (kind == LAIGE_ENTER_AT_) {
                snprintf(index, sizeof index, "[%" PRId64 "]", (int64_t)value);
            }
            laige_append_(&scopes, name, strlen(name));
            laige_append_(&scopes, index, strlen(index) + 1);
            break;
        case LAIGE_LEAVE_:
            /* Drop the last scope's 0, and then its name. */
            scopes.size -= scopes.size > 0;
            while (scopes.size > 0 && scopes.data[scopes.size - 1] != 0) {
                scopes.size--;
            }
            break;
        default:
            laige_print_name_(&scopes, name);
            laige_print_value_(kind, value, data);
            putchar('\n');
        }
        next = (size_t)(data - records->data) + (kind == LAIGE_TEXT_ || kind == LAIGE_BYTES_ ? (size_t)value : 0);
    }
    putchar('\n');
    free(scopes.data);
    return !scopes.failed;
}

/* ---- Logs ---- */

/* This is the most bytes of input that one tick can have. */
#define LAIGE_MAX_INPUT (1 << 20)

enum { LAIGE_HEADER_SIZE_ = 40, LAIGE_FRAME_HEAD_SIZE_ = 12, LAIGE_TRAILER_SIZE_ = 16 };

/* An identity is the header of a log. What the two hashes cover is up to the engine. */
typedef struct {
    uint64_t seed;
    uint32_t tick_rate;
    uint64_t schema_hash;
    uint32_t backend;
    uint64_t config_hash;
} laige_identity;

/* A reader has checked all of a log before it gives out the first frame. */
typedef struct {
    laige_identity identity;
    uint64_t frames;

    /* has_start is set for a log that starts from the save of a Go game, which C cannot load. */
    bool has_start;

    /* After a failure, error says what is wrong, and offset where. */
    const char *error;
    size_t offset;

    const unsigned char *data_;
    uint64_t frames_read_;
    laige_buffer_ file_;
} laige_reader;

static inline bool laige_refuse_(laige_reader *r, size_t offset, const char *error) {
    r->offset = offset;
    r->error = error;
    r->frames = 0;
    return false;
}

/* laige_reader_parse reads a log in memory, which may come from anyone and must outlast the reader. */
static inline bool laige_reader_parse(laige_reader *r, const void *log, size_t size) {
    const char *cut_off = "the log is cut off or damaged; laige-replay --recover keeps its whole frames";
    const unsigned char *data = (const unsigned char *)log;
    memset(r, 0, sizeof *r);
    if (size < 8 || memcmp(data, "LGRP", 4) != 0) {
        return laige_refuse_(r, 0, "this is not a replay log");
    }
    uint64_t version = laige_get_(data + 4, 4);
    if (version != 1 && version != 2) {
        return laige_refuse_(r, 4, "the log has a version that this laige.h does not know");
    }
    if (size < LAIGE_HEADER_SIZE_ + LAIGE_TRAILER_SIZE_) {
        return laige_refuse_(r, size, cut_off);
    }
    size_t next = LAIGE_HEADER_SIZE_, trailer = size - LAIGE_TRAILER_SIZE_;
    r->has_start = version == 2;
    if (r->has_start) {
        uint64_t save = laige_get_(data + next, 4);
        if (save + 4 > trailer - next || save < 4 || memcmp(data + next + 4, "LGSV", 4) != 0) {
            return laige_refuse_(r, next, "the log has version 2, but no save to start from");
        }
        next += (size_t)save + 4;
    }
    r->offset = next;
    for (; next < trailer; r->frames++) {
        /* The trailer leaves room to read a frame's head, wherever that starts. */
        uint64_t length = laige_get_(data + next + 8, 4);
        if (laige_get_(data + next, 8) != r->frames + 1 || length > LAIGE_MAX_INPUT || LAIGE_FRAME_HEAD_SIZE_ + length > trailer - next) {
            return laige_refuse_(r, next, cut_off);
        }
        next += LAIGE_FRAME_HEAD_SIZE_ + (size_t)length;
    }
    if (laige_get_(data + trailer, 8) != r->frames || laige_get_(data + trailer + 8, 8) != laige_fnv_(LAIGE_FNV_OFFSET_, data, trailer)) {
        return laige_refuse_(r, trailer, cut_off);
    }
    r->data_ = data;
    r->identity.seed = laige_get_(data + 8, 8);
    r->identity.tick_rate = (uint32_t)laige_get_(data + 16, 4);
    r->identity.schema_hash = laige_get_(data + 20, 8);
    r->identity.backend = (uint32_t)laige_get_(data + 28, 4);
    r->identity.config_hash = laige_get_(data + 32, 8);
    return true;
}

/* Define this before the #include to read larger files. */
#ifndef LAIGE_MAX_LOG
#define LAIGE_MAX_LOG ((size_t)128 << 20)
#endif

/* laige_reader_open reads a log from a file. Close the reader, whatever this returns. */
static inline bool laige_reader_open(laige_reader *r, const char *path) {
    laige_buffer_ content = {NULL, 0, 0, false};
    memset(r, 0, sizeof *r);
    FILE *file = fopen(path, "rb");
    if (!file) {
        return laige_refuse_(r, 0, strerror(errno));
    }
    while (!feof(file) && !ferror(file) && !content.failed && content.size <= LAIGE_MAX_LOG) {
        unsigned char chunk[4096];
        laige_append_(&content, chunk, fread(chunk, 1, sizeof chunk, file));
    }
    if (ferror(file) || content.failed) {
        laige_refuse_(r, content.size, strerror(errno));
    } else if (content.size > LAIGE_MAX_LOG) {
        laige_refuse_(r, LAIGE_MAX_LOG, "the file is too large; if it is a log, define LAIGE_MAX_LOG");
    } else {
        laige_reader_parse(r, content.data, content.size);
    }
    fclose(file);
    r->file_ = content;
    return !r->error;
}

/* laige_reader_next gives the next tick's input, or returns false after the last. */
static inline bool laige_reader_next(laige_reader *r, const unsigned char **input, size_t *size) {
    if (r->frames_read_ == r->frames) {
        return false;
    }
    *size = (size_t)laige_get_(r->data_ + r->offset + 8, 4);
    *input = r->data_ + r->offset + LAIGE_FRAME_HEAD_SIZE_;
    r->offset += LAIGE_FRAME_HEAD_SIZE_ + *size;
    r->frames_read_++;
    return true;
}

static inline void laige_reader_close(laige_reader *r) {
    free(r->file_.data);
    memset(r, 0, sizeof *r);
}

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

/* A file is what lies at a path. Without POSIX, one that cannot be read counts as none. */
typedef struct {
    bool is_special, has_data, is_log;

    /* mode is -1 if there is no file, or if its mode is unknown. */
    int mode;
} laige_file_;

static inline laige_file_ laige_look_at_(const char *path) {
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
        found.is_log = memcmp(start, "LGRP", 4) == 0;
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

/* ---- Runs ---- */

/* A run is a whole scenario for laige-detcheck. It owns stdin and stdout. */
typedef struct {
    /* identity is that of --log, or has the seed of --seed. To record another, change
     * it before the first laige_next. */
    laige_identity identity;

    /* tick counts from 1. Its input is valid until the next laige_next. */
    uint64_t tick;
    const unsigned char *input;
    size_t input_size;

    /* replaying is set if the input comes from --log. */
    bool replaying;

    const char *program_, *record_path_;
    laige_visit visit_;
    const void *state_;
    uint64_t last_tick_;
    bool stepping_, started_, ended_, failed_;
    laige_reader reader_;
    laige_writer writer_;
    laige_buffer_ records_, input_;
} laige_run;

static inline void laige_fail_(laige_run *run, const char *subject, const char *error) {
    if (!run->failed_) {
        fprintf(stderr, "%s: %s: %s\n", run->program_, subject, error);
    }
    run->failed_ = run->ended_ = true;
}

/* laige_flag_ returns the value of the last "NAME VALUE" or "NAME=VALUE", or NULL. */
static inline const char *laige_flag_(laige_run *run, int argc, char *const *argv, const char *name) {
    const char *value = NULL;
    size_t size = strlen(name);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], name, size) == 0 && argv[i][size] == '=') {
            value = argv[i] + size + 1;
        } else if (strcmp(argv[i], name) == 0) {
            value = i + 1 < argc ? argv[++i] : "";
        }
    }
    if (value && !*value) {
        laige_fail_(run, name, "needs a value");
    }
    return value;
}

static inline void laige_number_flag_(laige_run *run, int argc, char *const *argv, const char *name, uint64_t *number) {
    const char *text = laige_flag_(run, argc, argv, name);
    char *end;
    if (!text) {
        return;
    }
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno != 0 || *end || *text < '0' || *text > '9') {
        laige_fail_(run, name, "needs a whole number that is not negative");
    }
}

/* laige_refuse_flag_ is for a flag of the Go tools. A check that passed over it would pass, and prove nothing. */
static inline void laige_refuse_flag_(laige_run *run, int argc, char *const *argv, const char *name, const char *error) {
    size_t size = strlen(name);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], name, size) == 0 && (argv[i][size] == '=' || argv[i][size] == 0)) {
            laige_fail_(run, name, error);
        }
    }
}

/* laige_open starts a run of so many ticks, unless the arguments say otherwise.
 * It passes over arguments that it does not know, but for a stray log. After an
 * error it has printed that, no tick runs, and laige_close returns 2. */
static inline void laige_open(laige_run *run, int argc, char *const *argv, uint64_t ticks, laige_visit visit, const void *state) {
    const char *step = getenv("LAIGE_STEP");
    memset(run, 0, sizeof *run);
    run->program_ = argc > 0 ? argv[0] : "laige";
    run->visit_ = visit;
    run->state_ = state;
    run->last_tick_ = ticks;
    run->stepping_ = step && strcmp(step, "1") == 0;
    run->identity.tick_rate = 60;
    laige_refuse_flag_(run, argc, argv, "--expect", "laige.h cannot check a baseline; send stdout to a file, and give both to laige-detcheck --compare");
    laige_refuse_flag_(run, argc, argv, "--hashes", "laige.h prints the hashes; send stdout to the file");
    laige_refuse_flag_(run, argc, argv, "--blackbox", "laige.h has no black box; record a log with --replay");
    /* The checker runs a scenario many times, and all but its plain runs stop early. */
    run->record_path_ = run->stepping_ ? NULL : laige_flag_(run, argc, argv, "--replay");

    const char *log = laige_flag_(run, argc, argv, "--log");
    run->replaying = log != NULL;
    if (log && run->record_path_ && laige_same_file_(log, run->record_path_)) {
        laige_fail_(run, log, "--replay would replace the log that --log plays; give it another name");
    } else if (log && !laige_reader_open(&run->reader_, log)) {
        char message[160];
        snprintf(message, sizeof message, "offset %" PRIu64 ": %s", (uint64_t)run->reader_.offset, run->reader_.error);
        laige_fail_(run, log, run->reader_.file_.data ? message : run->reader_.error);
    } else if (log && run->reader_.has_start) {
        laige_fail_(run, log, "the log starts from the save of a Go game, which only that game can play");
    } else if (log) {
        run->identity = run->reader_.identity;
        run->last_tick_ = run->reader_.frames;
    }
    for (int i = 1; i < argc && !log; i++) {
        /* Two runs that pass over a mistyped --log would agree, and prove nothing. */
        size_t size = strlen(argv[i]);
        bool is_output = strncmp(argv[i], "--replay=", 9) == 0 || strcmp(argv[i - 1], "--replay") == 0;
        if (size > 5 && strcmp(argv[i] + size - 5, ".lgrp") == 0 && !is_output) {
            laige_fail_(run, argv[i], "to play a log, give --log FILE");
        }
    }
    laige_number_flag_(run, argc, argv, "--ticks", &run->last_tick_);
    laige_number_flag_(run, argc, argv, "--seed", &run->identity.seed);
    if (log && (run->last_tick_ > run->reader_.frames || run->identity.seed != run->reader_.identity.seed)) {
        laige_fail_(run, log, "the log has another seed than --seed, or fewer ticks than --ticks");
    }
}

/* laige_step marks the end of one step of the tick, such as a system. A report
 * names the first step after which two runs differ. It costs nothing unless the
 * checker is looking for that. */
static inline void laige_step(laige_run *run, const char *label) {
    if (run->stepping_) {
        /* The state is kept now, because running the tick again could reroll a flaky bug. */
        laige_visitor v = {0, &run->records_};
        laige_record_(&v, LAIGE_SECTION_, *label ? label : "unnamed", 0);
        run->visit_(&v, run->state_);
    }
}

/* laige_report_ prints the hash of the tick that has ended, and hears what the checker wants next. */
static inline void laige_report_(laige_run *run) {
    char command[16];
    if (run->stepping_ && run->tick == 0) {
        puts("laige-step 1");
    }
    printf("%" PRIu64 " %016" PRIx64 "\n", run->tick, laige_hash(run->visit_, run->state_));
    if (!run->stepping_) {
        return;
    }
    fflush(stdout);
    if (!fgets(command, sizeof command, stdin)) {
        run->ended_ = true;
    } else if (strncmp(command, "dump", 4) == 0) {
        run->ended_ = true;
        laige_step(run, run->tick == 0 ? "setup" : "end-of-tick");
        if (run->records_.failed || !laige_print_records_(&run->records_)) {
            laige_fail_(run, "dump", "out of memory");
        }
    }
    run->records_.size = 0;
}

/* laige_next_with is laige_next for a game that has input of its own, such as a
 * bot's. That becomes the run's input, unless the run is replaying. */
static inline bool laige_next_with(laige_run *run, const void *input, size_t size) {
    if (!run->ended_ && !run->started_) {
        run->started_ = true;
        if (run->record_path_ && !laige_writer_open(&run->writer_, run->record_path_, run->identity)) {
            laige_fail_(run, run->record_path_, run->writer_.error);
        }
    }
    if (!run->ended_) {
        laige_report_(run);
    }
    if (run->ended_ || run->tick == run->last_tick_) {
        run->ended_ = true;
        return false;
    }
    run->tick++;
    if (!laige_reader_next(&run->reader_, &run->input, &run->input_size)) {
        run->input_.size = 0;
        laige_append_(&run->input_, input, size);
        run->input = run->input_.data;
        run->input_size = run->input_.size;
    }
    if (run->input_.failed) {
        laige_fail_(run, "input", "out of memory");
    }
    if (run->record_path_ && !laige_writer_add(&run->writer_, run->input, run->input_size)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (run->stepping_) {
        laige_visitor v = {0, &run->records_};
        laige_record_(&v, LAIGE_SECTION_, "start", 0);
        laige_bytes(&v, "input", run->input, run->input_size);
    }
    return !run->ended_;
}

/* laige_next ends a tick, or the set-up, and reports whether to run another. */
static inline bool laige_next(laige_run *run) { return laige_next_with(run, NULL, 0); }

/* laige_close ends the run, and returns the program's exit code: 0, or 2 after an error. */
static inline int laige_close(laige_run *run) {
    /* A game may leave its loop early, and its last tick still counts. */
    if (!run->ended_) {
        run->last_tick_ = run->tick;
        laige_next(run);
    }
    if (run->record_path_ && run->started_ && !laige_writer_close(&run->writer_)) {
        laige_fail_(run, run->record_path_, run->writer_.error);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        laige_fail_(run, "stdout", "cannot write the hashes");
    }
    laige_reader_close(&run->reader_);
    free(run->records_.data);
    free(run->input_.data);
    return run->failed_ ? 2 : 0;
}

#endif
