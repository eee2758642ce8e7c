/* ---- A build with hooks ---- */

/* laige-detcheck --build --locate defines LAIGE_HOOKS_, and links a runtime that hears of each load and
 * store. These functions tell it where ticks and steps begin. In any other build they are empty. */
#ifdef LAIGE_HOOKS_
LAIGE_EXTERN_ void laige_hook_listen_(int is_game_running);
LAIGE_EXTERN_ void laige_hook_tick_(uint64_t tick);
LAIGE_EXTERN_ int laige_hook_begin_(void);
LAIGE_EXTERN_ void laige_hook_field_(uint64_t address, uint64_t size);
LAIGE_EXTERN_ int laige_hook_is_experiment_(void);
LAIGE_EXTERN_ FILE *laige_hook_boundary_(const char *label, uint64_t checksum, int is_last);
LAIGE_EXTERN_ void laige_hook_end_(void);

/* laige_tell_fields_ gives the runtime the address of each field. It also prints them, unless the file is NULL. */
static inline void laige_tell_fields_(laige_run *run, FILE *dump) {
    laige_buffer_ records = laige_new_buffer_(NULL);
    uint64_t address = 0, width = 0;
    laige_add_section_(&records, "end", run->visit_, run->state_, true);
    for (size_t next = 0; next < records.size;) {
        int kind = records.data[next];
        const char *name = (const char *)records.data + next + 1;
        next += strlen(name) + 2 + 8;
        uint64_t value = laige_get_(records.data + next - 8, 8);
        bool has_bytes = kind == LAIGE_TEXT_ || kind == LAIGE_BYTES_;
        if (address != 0) {
            laige_hook_field_(address, has_bytes ? value : width);
        }
        address = kind == LAIGE_ADDRESS_ ? value : 0;
        width = (uint64_t)(name[0] - '0');
        next += has_bytes ? (size_t)value : 0;
    }
    if (dump) {
        laige_print_records_(dump, &records);
    }
    laige_free_buffer_(&records);
}

/* laige_tell_boundary_ does not return if it ends an experiment. */
static inline void laige_tell_boundary_(laige_run *run, const char *label, bool is_last) {
    if (laige_hook_is_experiment_()) {
        FILE *dump = laige_hook_boundary_(label, run->box_ ? laige_state_checksum_(&run->box_->journal_) : 0, is_last);
        if (dump) {
            laige_tell_fields_(run, dump);
            laige_hook_end_();
        }
    }
}

/* laige_tell_begin_ returns once in this process, and once in each experiment on that tick. */
static inline void laige_tell_begin_(laige_run *run) {
    if (laige_hook_begin_() && run->tick > 0) {
        laige_tell_fields_(run, NULL);
        laige_tell_boundary_(run, "start", false);
    }
}
#else
#define laige_hook_listen_(is_game_running) ((void)0)
#define laige_hook_tick_(tick) ((void)0)
#define laige_tell_boundary_(run, label, is_last) ((void)0)
#define laige_tell_begin_(run) ((void)0)
#endif
