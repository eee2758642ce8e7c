/* ---- Reading logs ---- */

/* This is the most bytes of input that one tick can have. */
#define LAIGE_MAX_INPUT (1 << 20)

enum { LAIGE_HEADER_SIZE_ = 40, LAIGE_FRAME_HEAD_SIZE_ = 12, LAIGE_TRAILER_SIZE_ = 16, LAIGE_CHECKSUM_SIZE_ = 28 };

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

/* A Go game's log has its checksums between the frames. They mean nothing to another engine. */
static inline bool laige_is_checksum_(const unsigned char *head) {
    return laige_get_(head, 8) == UINT64_MAX && laige_get_(head + 8, 4) == LAIGE_CHECKSUM_SIZE_ - LAIGE_FRAME_HEAD_SIZE_;
}

/* laige_reader_parse reads a log in memory, which may come from anyone and must outlast the reader. */
LAIGE_API_ bool laige_reader_parse(laige_reader *r, const void *log, size_t size) {
    const char *cut_off = "the log is cut off or damaged; laige-replay --recover keeps its whole frames";
    const unsigned char *data = (const unsigned char *)log;
    memset(r, 0, sizeof *r);
    if (size < 8 || memcmp(data, "LGRP", 4) != 0) {
        return laige_refuse_(r, 0, "this is not a replay log");
    }
    uint64_t version = laige_get_(data + 4, 4);
    if (version < 1 || version > 3) {
        return laige_refuse_(r, 4, "the log has a version that this laige.h does not know");
    }
    if (size < LAIGE_HEADER_SIZE_ + LAIGE_TRAILER_SIZE_) {
        return laige_refuse_(r, size, cut_off);
    }
    size_t next = LAIGE_HEADER_SIZE_, trailer = size - LAIGE_TRAILER_SIZE_;
    if (version > 1) {
        uint64_t save = laige_get_(data + next, 4);
        r->has_start = version == 2 || save > 0;
        if (save + 4 > trailer - next || (r->has_start && (save < 4 || memcmp(data + next + 4, "LGSV", 4) != 0))) {
            return laige_refuse_(r, next, "the save that the log starts from is missing or cut off");
        }
        next += (size_t)save + 4;
    }
    r->offset = next;
    while (next < trailer) {
        if (version == 3 && laige_is_checksum_(data + next) && LAIGE_CHECKSUM_SIZE_ <= trailer - next) {
            next += LAIGE_CHECKSUM_SIZE_;
            continue;
        }
        /* The trailer leaves room to read a frame's head, wherever that starts. */
        uint64_t length = laige_get_(data + next + 8, 4);
        if (laige_get_(data + next, 8) != r->frames + 1 || length > LAIGE_MAX_INPUT || LAIGE_FRAME_HEAD_SIZE_ + length > trailer - next) {
            return laige_refuse_(r, next, cut_off);
        }
        next += LAIGE_FRAME_HEAD_SIZE_ + (size_t)length;
        r->frames++;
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
LAIGE_API_ bool laige_reader_open(laige_reader *r, const char *path) {
    laige_buffer_ content = laige_new_buffer_(NULL);
    memset(r, 0, sizeof *r);
    FILE *file = laige_fopen_(path, "rb");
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
LAIGE_API_ bool laige_reader_next(laige_reader *r, const unsigned char **input, size_t *size) {
    if (r->frames_read_ == r->frames) {
        return false;
    }
    while (laige_is_checksum_(r->data_ + r->offset)) {
        r->offset += LAIGE_CHECKSUM_SIZE_;
    }
    *size = (size_t)laige_get_(r->data_ + r->offset + 8, 4);
    *input = r->data_ + r->offset + LAIGE_FRAME_HEAD_SIZE_;
    r->offset += LAIGE_FRAME_HEAD_SIZE_ + *size;
    r->frames_read_++;
    return true;
}

LAIGE_API_ void laige_reader_close(laige_reader *r) {
    laige_free_buffer_(&r->file_);
    memset(r, 0, sizeof *r);
}
