/* This reads logs from stdin, each after its u32 size, and prints a line for each:
 * "refused", or its identity and inputs. */
#include "laige.h"

static void print_log(laige_reader *r) {
    const unsigned char *input;
    size_t size;
    printf("%" PRIu64 " %" PRIu32 " %" PRIu64 " %" PRIu32 " %" PRIu64 " %s", r->identity.seed, r->identity.tick_rate,
           r->identity.schema_hash, r->identity.backend, r->identity.config_hash, r->has_start ? "true" : "false");
    while (laige_reader_next(r, &input, &size)) {
        putchar(',');
        for (size_t i = 0; i < size; i++) {
            printf("%02x", input[i]);
        }
    }
    putchar('\n');
}

int main(void) {
    unsigned char head[4];
    while (fread(head, 1, 4, stdin) == 4) {
        /* The memory is exactly as large as the log, so the sanitizer sees any read past it. */
        size_t size = (size_t)laige_get_(head, 4);
        void *log = malloc(size);
        laige_reader r;
        if (fread(log, 1, size, stdin) != size) {
            return 1;
        }
        if (laige_reader_parse(&r, log, size)) {
            print_log(&r);
        } else {
            puts("refused");
        }
        laige_reader_close(&r);
        free(log);
    }
    return 0;
}
