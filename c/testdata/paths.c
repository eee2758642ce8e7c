/* This program saves a box under a name that is not ASCII, and then again while the file is held open.
 *
 *     paths FOLDER */
#include "laige.h"

static int state;

static void visit(laige_visitor *v, const void *unused) {
    (void)unused;
    LAIGE_VALUE(v, "state", state);
}

int main(int argc, char **argv) {
    char path[4096];
    snprintf(path, sizeof path, "%s/Zo\xc3\xab-\xe6\x97\xa5.lgbox", argv[argc - 1]);
    laige_box *box = laige_box_new(visit, NULL, NULL);
    FILE *held = laige_box_save(box, path) ? laige_fopen_(path, "rb") : NULL;
    if (!held) {
        return 1;
    }
    laige_box_begin(box, NULL, 0);
    state++;
    laige_box_end(box);
    puts(laige_box_save(box, path) ? "replaced" : laige_box_error(box));
    fclose(held);
    laige_box_free(box);
    return 0;
}
