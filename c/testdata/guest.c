/* This program misuses a box in each way that it can, and prints what the box then says. */
#include "laige.h"

static int value, depth;
static size_t raw_size;
static long allocations;

static void visit(laige_visitor *v, const void *state) {
    LAIGE_VALUE(v, "value", value);
    laige_bytes(v, "raw", state, raw_size);
    for (int i = 0; i < depth; i++) {
        laige_enter(v, "forgotten");
    }
}

static void *allocate(void *context, size_t size) {
    (void)context;
    allocations++;
    return malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static uint64_t tick(laige_box *box, int steps) {
    laige_box_begin(box, &value, 1);
    for (int i = 0; i < steps; i++) {
        value = (value + 1) % 100;
        laige_box_step(box, "step");
    }
    return laige_box_end(box);
}

int main(int argc, char **argv) {
    void *raw = calloc(31 << 20, 1);
    for (int misuse = 0; misuse < 8 && argc == 2; misuse++) {
        laige_box_options options = {0, 0, 1 << 20, {allocate, release, NULL}, false};
        laige_box *box = misuse == 0 ? NULL : laige_box_new(visit, raw, &options);
        char path[4096];
        for (int i = 0; i < 1000; i++) {
            allocations = i == 10 ? 0 : allocations;
            tick(box, 2);
        }
        long steady = allocations;
        depth = misuse == 1 ? 300 : 0;
        raw_size = misuse == 2 ? 31 << 20 : 0;
        if (misuse == 3 || misuse == 4) {
            laige_box_begin(box, raw, misuse == 4 ? 2 << 20 : 0);
        } else if (misuse == 5) {
            laige_box_end(box);
        } else if (misuse == 6) {
            laige_box_rewind(box, UINT64_MAX);
        }
        bool has_checksum = tick(box, misuse == 7 ? 5000 : 1) != 0;
        snprintf(path, sizeof path, "%s/%d.lgbox", argv[1], misuse);
        bool is_saved = laige_box_save(box, path);
        printf("%ld %d %d %s\n", steady, has_checksum, is_saved, laige_box_error(box) ? laige_box_error(box) : "-");
        laige_box_free(box);
        depth = 0;
        raw_size = 0;
    }
    free(raw);
    return 0;
}
