/* This program takes boxes to the limits of their memory of the past, and saves each.
 *
 *     rewinds FOLDER */
#include "laige.h"

static uint64_t state;
static unsigned char view[200];

static void visit(laige_visitor *v, const void *unused) {
    (void)unused;
    LAIGE_VALUE(v, "state", state);
    laige_bytes(v, "view", view, sizeof view);
}

static laige_box *play(size_t window, size_t max_bytes, int ticks, bool has_renderer) {
    laige_box_options options = {0, window, max_bytes, {NULL, NULL, NULL}, false};
    laige_box *box = laige_box_new(visit, NULL, &options);
    for (state = 0; state < (uint64_t)ticks;) {
        laige_box_begin(box, NULL, 0);
        state++;
        laige_box_end(box);
        memset(view, has_renderer ? (int)state : 0, sizeof view);
    }
    return box;
}

static void finish(laige_box *box, const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.lgbox", folder, name);
    if (!laige_box_save(box, path)) {
        exit(1);
    }
    laige_box_free(box);
}

int main(int argc, char **argv) {
    const char *folder = argv[argc - 1];
    laige_box *box = play(0, 0, 1100, false);
    printf("%d %d\n", laige_box_confirm(box, 76) != 0, laige_box_confirm(box, 77) != 0);
    laige_box_confirm(box, 1100);
    state = 1090;
    laige_box_rewind(box, 1090);
    finish(box, folder, "confirmed");

    box = play(4, 0, 30, false);
    state = 10;
    laige_box_rewind(box, 10);
    finish(box, folder, "far");

    box = play(4, 0, 30, false);
    state = 11;
    laige_box_rewind(box, 10);
    finish(box, folder, "far-and-wrong");

    finish(play(4, 30000, 100, true), folder, "writes");
    return 0;
}
