/* ---- Sinks ---- */

/* A line of base64 holds so many bytes. */
enum { LAIGE_LINE_BYTES_ = 768 };

/* A sink writes bytes to a file, as they are or in lines of base64. Without a file it only counts them. */
typedef struct {
    FILE *file;
    uint64_t size, sum;

    /* prefix starts each line of base64, and is NULL for plain bytes. So many bytes wait for the next line. */
    const char *prefix;
    unsigned char waiting[LAIGE_LINE_BYTES_];
    size_t waiting_count;
} laige_sink_;

static inline laige_sink_ laige_new_sink_(FILE *file, const char *prefix) {
    laige_sink_ sink = {file, 0, LAIGE_FNV_OFFSET_, prefix, {0}, 0};
    return sink;
}

#define LAIGE_BASE64_ "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* laige_flush_line_ sends the bytes that wait, if any do. */
LAIGE_APART_ void laige_flush_line_(laige_sink_ *sink) {
    char line[LAIGE_LINE_BYTES_ / 3 * 4], *next = line;
    for (size_t at = 0; at < sink->waiting_count; at += 3) {
        size_t left = sink->waiting_count - at;
        const unsigned char *b = sink->waiting + at;
        uint32_t bits = (uint32_t)b[0] << 16 | (left > 1 ? (uint32_t)b[1] << 8 : 0) | (left > 2 ? b[2] : 0u);
        for (size_t digit = 0; digit < 4; digit++) {
            *next++ = digit <= left ? LAIGE_BASE64_[bits >> (18 - 6 * digit) & 63] : '=';
        }
    }
    if (next > line) {
        fprintf(sink->file, "%s%.*s\n", sink->prefix, (int)(next - line), line);
    }
    sink->waiting_count = 0;
}

LAIGE_APART_ void laige_send_(laige_sink_ *sink, const void *data, size_t size) {
    sink->size += size;
    if (!sink->file || size == 0) {
        return;
    }
    sink->sum = laige_fnv_(sink->sum, data, size);
    if (!sink->prefix) {
        fwrite(data, 1, size, sink->file);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        sink->waiting[sink->waiting_count++] = ((const unsigned char *)data)[i];
        if (sink->waiting_count == LAIGE_LINE_BYTES_) {
            laige_flush_line_(sink);
        }
    }
}

LAIGE_APART_ void laige_send_varint_(laige_sink_ *sink, uint64_t value) {
    unsigned char bytes[LAIGE_MAX_VARINT_];
    laige_send_(sink, bytes, (size_t)(laige_put_varint_(bytes, value) - bytes));
}

LAIGE_APART_ void laige_send_word_(laige_sink_ *sink, uint64_t value) {
    unsigned char bytes[8];
    laige_put_(bytes, value, 8);
    laige_send_(sink, bytes, 8);
}

/* laige_send_sized_ sends a length, and then the bytes. */
static inline void laige_send_sized_(laige_sink_ *sink, const void *data, size_t size) {
    laige_send_varint_(sink, size);
    laige_send_(sink, data, size);
}

static inline void laige_send_text_(laige_sink_ *sink, const char *text) { laige_send_sized_(sink, text, strlen(text)); }
