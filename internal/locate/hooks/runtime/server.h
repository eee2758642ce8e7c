/* ---- The server ---- */

/* When the guilty tick begins, the game goes on, and a copy of it waits on the checker's socket. For each request, that
 * forks an experiment, which leaves its result in a file. The server then answers with a byte, which is 1 if that went well. */

typedef struct {
    /* The experiment ends at the boundary with the number last, or else with the tick. */
    uint32_t patch_count, is_traced, last, seconds;
} request;

/* A result is a header, and then so many boundaries, events and nodes. */
typedef struct {
    uint32_t boundary_count, event_count, node_count, unused;
} header;

typedef struct {
    uint64_t checksum;
    char label[56];
} boundary;

enum { MOST_BOUNDARIES = 1025, MOST_FILES = 256, PATH_SIZE = 256 };

static struct {
    /* This leaves just room for "/socket" in the address of one. The checker cannot listen at a longer path. */
    char folder[101];
    uint32_t tick;
    request request;
    boundary boundaries[MOST_BOUNDARIES];
    uint32_t boundary_count;

    /* offsets has where each file was when the tick began. All the forks share those. */
    off_t offsets[MOST_FILES];
    FILE *dump;
} server;

static const char *in_folder(const char *name) {
    static char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", server.folder, name);
    return path;
}

/* transfer reads or writes all of some bytes. The process has no use once that fails. */
static void transfer(int file, void *data, size_t size, bool writes) {
    for (char *next = data; size > 0;) {
        ssize_t count = writes ? write(file, next, size) : read(file, next, size);
        if (count <= 0) {
            _exit(3);
        }
        next += count;
        size -= (size_t)count;
    }
}

static uint32_t count_threads(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? (uint32_t)tasks.st_nlink - 2 : 1;
}

/* detach keeps an experiment from the checker's pipes, the game's sockets and the files that it writes. A file that it reads gets an offset of its own. */
static void detach(int checker) {
    int nothing = open("/dev/null", O_RDWR);
    for (int file = 0; file < MOST_FILES; file++) {
        struct stat info;
        char path[32];
        int flags = fcntl(file, F_GETFL);
        if (flags < 0 || file == nothing || file == checker) {
            continue;
        }
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        bool is_data = (flags & O_ACCMODE) != O_WRONLY && fstat(file, &info) == 0 && S_ISREG(info.st_mode);
        int again = is_data ? open(path, O_RDONLY) : dup(nothing);
        server.offsets[file] = is_data ? lseek(file, 0, SEEK_CUR) : 0;
        dup2(again, file);
        close(again);
    }
    close(nothing);
}

static void limit_experiment(void) {
    const rlim_t more = (rlim_t)1500 << 20;
    char text[64] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (read(file, text, sizeof text - 1) > 0) {
        rlim_t most = strtoull(text, NULL, 10) * PAGE + more;
        setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
    }
    close(file);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGALRM, SIG_DFL);
    alarm(server.request.seconds);
    if (chdir(in_folder("scratch")) != 0) {
        _exit(3);
    }
}

static void begin_experiment(void) {
    for (int file = 0; file < MOST_FILES; file++) {
        if (server.offsets[file] > 0) {
            lseek(file, server.offsets[file], SEEK_SET);
        }
    }
    counts = reserve(COUNT_SLOTS * sizeof *counts);
    experiment.events = reserve((MOST_EVENTS + MOST_FIELDS) * sizeof *experiment.events);
    experiment.node_events = reserve(MOST_NODES * sizeof *experiment.node_events);
    experiment.named = reserve((MOST_FIELDS + 1) * sizeof *experiment.named);
    experiment.is_running = true;
    experiment.is_traced = server.request.is_traced;
    for (size_t i = 0; i <= depth; i++) {
        frames[i].key = i;
    }
    limit_experiment();
    trace_mode(1);
}

/* serve returns only in an experiment. */
static void serve(uint32_t threads, int started) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", server.folder);
    int checker = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(checker, (struct sockaddr *)&address, sizeof address) != 0) {
        _exit(3);
    }
    transfer(checker, &threads, sizeof threads, true);
    detach(checker);
    close(started);
    for (;;) {
        transfer(checker, &server.request, sizeof server.request, false);
        size_t size = (server.request.patch_count + 1) * sizeof(patch);
        experiment.patches = reserve(size);
        experiment.patch_count = server.request.patch_count;
        transfer(checker, experiment.patches, experiment.patch_count * sizeof(patch), false);
        pid_t child = fork();
        if (child == 0) {
            close(checker);
            begin_experiment();
            return;
        }
        int status = -1;
        waitpid(child, &status, 0);
        munmap(experiment.patches, size);
        /* The game itself may call exit(0). */
        bool has_ended_well = WIFEXITED(status) && WEXITSTATUS(status) == 42;
        transfer(checker, &has_ended_well, 1, true);
    }
}

/* ---- What laige.h calls ---- */

void laige_hook_listen_(int is_game_running) {
    if (is_game_thread) {
        settle_all();
        is_listening = is_game_running;
    }
}

void laige_hook_tick_(uint64_t number) { tick = (uint32_t)number; }

int laige_hook_is_experiment_(void) { return experiment.is_running; }

int laige_hook_begin_(void) {
    if (!is_on || tick != server.tick || experiment.is_running) {
        return 0;
    }
    bool was_listening = is_listening;
    laige_hook_listen_(false);
    uint32_t threads = count_threads();
    int started[2];
    char nothing;
    if (pipe(started) == 0 && fork() == 0) {
        /* The server must outlive the game, which the checker ends with its whole group. */
        setsid();
        signal(SIGCHLD, SIG_DFL);
        serve(threads, started[1]);
    } else {
        /* The server closes its end once it has called the checker. */
        close(started[1]);
        (void)!read(started[0], &nothing, 1);
        close(started[0]);
    }
    laige_hook_listen_(was_listening);
    return experiment.is_running;
}

/* laige_hook_field_ hears of each field when the tick begins, and again when a traced experiment ends. */
void laige_hook_field_(uint64_t address, uint64_t size) {
    if (server.dump) {
        for (uint64_t at = 0; at < size && at < LARGEST_TRACED; at += 8) {
            record((event){.address = address + at, .deed = judge_load(address + at, size - at < 8 ? size - at : 8), .kind = FIELD});
        }
        return;
    }
    for (uint64_t at = address; at < address + size; at++) {
        add_page(at)->is_state[at % PAGE] = true;
    }
    uintptr_t start = block_at(address);
    experiment.field_count += experiment.field_count < MOST_FIELDS;
    if (start && *name_of_block(start) == 0) {
        *name_of_block(start) = experiment.field_count;
        experiment.named[experiment.field_count] = start;
    }
}

void laige_hook_end_(void) {
    header h = {server.boundary_count, experiment.event_count, experiment.is_traced ? node_count : 0, 0};
    int file = open(in_folder("result"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    transfer(file, &h, sizeof h, true);
    transfer(file, server.boundaries, h.boundary_count * sizeof(boundary), true);
    transfer(file, experiment.events, h.event_count * sizeof(event), true);
    transfer(file, nodes, h.node_count * sizeof(node), true);
    _exit(server.dump && fclose(server.dump) != 0 ? 3 : 42);
}

/* laige_hook_boundary_ returns the file for the fields, if this is where a traced experiment ends. */
FILE *laige_hook_boundary_(const char *label, uint64_t checksum, int is_last) {
    boundary *b = &server.boundaries[server.boundary_count];
    b->checksum = checksum;
    snprintf(b->label, sizeof b->label, "%s", label ? label : "");
    if (server.boundary_count++ != server.request.last && !is_last && server.boundary_count < MOST_BOUNDARIES) {
        return NULL;
    }
    trace_mode(3);
    server.dump = experiment.is_traced ? fopen(in_folder("fields"), "w") : NULL;
    if (!server.dump) {
        laige_hook_end_();
    }
    return server.dump;
}
