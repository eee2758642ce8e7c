/* ---- The whole match ---- */

/* The log of a match is a byte of gaps, and then an entry for each start and each tick. */
enum { LAIGE_NO_START_ = 1, LAIGE_NO_END_ = 2, LAIGE_NO_WRITES_ = 4 };
enum { LAIGE_FROM_SETUP_ = 1, LAIGE_FROM_LOAD_ = 3 };
enum { LAIGE_WROTE_ = 1, LAIGE_HAS_WRITES_ = 2, LAIGE_HAS_INPUT_ = 4, LAIGE_HAS_CHECKSUM_ = 8, LAIGE_TICK_ = 128 };

/* The tools read no more starts. A rollback can go back so many ticks. */
enum { LAIGE_MAX_STARTS_ = 256, LAIGE_CHECKPOINTS_ = 1024 };

/* A checkpoint is all that it takes to go back to the end of a tick. */
typedef struct {
    /* written is the checksum after anything that wrote before the next tick, or 0. */
    uint64_t tick, checksum, written;
    size_t size;
    int gaps;

    /* The latest input lies here in the log, and the writes that were kept take so many bytes. */
    size_t input_start, input_size, writes_size;
} laige_checkpoint_;

/* A stretch goes from a start to the next. This is what the game and its peers have said of one. */
typedef struct {
    /* confirmed is the latest final tick, agreed the latest of which a peer had the same
     * checksum, and disputed the earliest of which one had another. */
    uint64_t start, confirmed, agreed, disputed;

    /* first_rollback is the earliest tick to which one went back. */
    uint64_t rollbacks, first_rollback;

    /* redone is the earliest final tick that a rollback has given another outcome, or 0.
     * rerun_until is the latest that was final before a rollback went behind it. */
    uint64_t redone, rerun_until;
    bool is_loaded, is_disputed;
} laige_stretch_;

typedef struct {
    /* stretches is a ring of the latest, and stretch_count counts them all. */
    laige_stretch_ stretches[LAIGE_MAX_STARTS_];
    uint64_t stretch_count;

    /* log has the entries, in memory that is taken once. It has none if only the window is wanted. */
    laige_buffer_ log;
    int starts;

    /* checkpoints is a ring of those since the latest start, which was at the tick first. */
    laige_checkpoint_ now, checkpoints[LAIGE_CHECKPOINTS_];
    uint64_t first;
} laige_match_;

static inline laige_stretch_ *laige_present_stretch_(laige_match_ *m) { return &m->stretches[(m->stretch_count - 1) % LAIGE_MAX_STARTS_]; }

/* laige_fits_ reports whether so many more bytes do. If not, the log ends here. */
static inline bool laige_fits_(laige_match_ *m, size_t size) {
    if (size > m->log.capacity - m->log.size) {
        m->now.gaps |= LAIGE_NO_END_;
    }
    return !(m->now.gaps & LAIGE_NO_END_);
}

static inline void laige_set_checkpoint_(laige_match_ *m, uint64_t tick, uint64_t checksum) {
    m->now.tick = tick;
    m->now.checksum = checksum;
    m->now.written = 0;
    m->now.size = m->log.size;
    m->checkpoints[tick % LAIGE_CHECKPOINTS_] = m->now;
}

/* laige_checkpoint_of_ returns NULL for a tick that is too old, or still to come. */
static inline const laige_checkpoint_ *laige_checkpoint_of_(const laige_match_ *m, uint64_t tick) {
    const laige_checkpoint_ *checkpoint = &m->checkpoints[tick % LAIGE_CHECKPOINTS_];
    return m->first <= tick && tick <= m->now.tick && checkpoint->tick == tick ? checkpoint : NULL;
}

/* laige_log_start_ adds a start from the journal's whole state, which the game may have loaded
 * from a save. If that does not fit, all that came before it goes. */
static inline void laige_log_start_(laige_match_ *m, int origin, uint64_t tick, const laige_journal_ *j, const void *save, size_t save_size) {
    size_t size = 1 + 8 + (origin == LAIGE_FROM_LOAD_ ? 5 * LAIGE_MAX_VARINT_ + save_size + j->names.text.size + j->shadow.size : 0);
    uint64_t checksum = laige_checksum_(&j->shadow);
    /* The ticks that follow need room too. */
    bool is_full = (m->now.gaps & LAIGE_NO_END_) || m->starts == LAIGE_MAX_STARTS_ || m->log.size + size > m->log.capacity / 4 * 3;
    if (m->log.size > 0 && is_full) {
        m->log.size = m->now.writes_size = 0;
        m->starts = 0;
        m->now.gaps = LAIGE_NO_START_;
    }
    const laige_stretch_ stretch = {tick, tick, 0, 0, 0, 0, 0, 0, origin == LAIGE_FROM_LOAD_, false};
    m->stretch_count++;
    *laige_present_stretch_(m) = stretch;
    m->starts++;
    m->first = tick;
    m->now.gaps &= ~LAIGE_NO_END_;
    m->now.input_size = 0;
    if (laige_fits_(m, size)) {
        laige_append_varint_(&m->log, (uint64_t)origin);
        laige_append_word_(&m->log, checksum);
    }
    if (origin == LAIGE_FROM_LOAD_ && laige_fits_(m, 0)) {
        const laige_cell_ *cells = laige_cells_in_(&j->shadow);
        laige_append_varint_(&m->log, tick);
        laige_append_varint_(&m->log, 0); /* A Go game has its bot here. */
        laige_append_sized_(&m->log, save, save_size);
        laige_append_sized_(&m->log, j->names.text.data, j->names.text.size);
        laige_append_varint_(&m->log, j->shadow.size);
        for (size_t i = 0; i < laige_count_cells_(&j->shadow); i++) {
            laige_append_word_(&m->log, cells[i].key);
            laige_append_word_(&m->log, cells[i].value);
        }
    }
    laige_set_checkpoint_(m, tick, checksum);
}

/* laige_log_tick_ adds the journal's tick. The first checksum is that after any writes before it. */
static inline void laige_log_tick_(laige_match_ *m, const laige_journal_ *j, uint64_t start_checksum, uint64_t checksum) {
    /* A game that writes between all its ticks must not crowd out its input. */
    bool keeps_writes = j->writes_size > 0 && m->now.writes_size + j->writes_size <= m->log.capacity / 8;
    if (j->writes_size > 0 && !keeps_writes) {
        m->now.gaps |= LAIGE_NO_WRITES_;
    }
    if (laige_fits_(m, 1 + 2 * 8 + 2 * LAIGE_MAX_VARINT_ + j->input.size + (keeps_writes ? j->writes_size : 0))) {
        size_t size = j->input.size;
        bool has_input = size != m->now.input_size || (size > 0 && memcmp(j->input.data, m->log.data + m->now.input_start, size) != 0);
        unsigned char tag = (unsigned char)(LAIGE_TICK_ | LAIGE_HAS_CHECKSUM_ | (j->writes_size > 0) * LAIGE_WROTE_ |
                                            keeps_writes * LAIGE_HAS_WRITES_ | has_input * LAIGE_HAS_INPUT_);
        laige_append_(&m->log, &tag, 1);
        if (keeps_writes) {
            laige_append_sized_(&m->log, j->steps.data, j->writes_size);
            laige_append_word_(&m->log, start_checksum);
            m->now.writes_size += j->writes_size;
        }
        if (has_input) {
            laige_append_sized_(&m->log, j->input.data, size);
            m->now.input_start = m->log.size - size;
            m->now.input_size = size;
        }
        laige_append_word_(&m->log, checksum);
    }
    laige_stretch_ *stretch = laige_present_stretch_(m);
    uint64_t tick = m->now.tick + 1;
    if (tick <= stretch->rerun_until && m->checkpoints[tick % LAIGE_CHECKPOINTS_].checksum != checksum) {
        stretch->redone = stretch->redone > 0 && stretch->redone < tick ? stretch->redone : tick;
        stretch->agreed = stretch->agreed < tick ? stretch->agreed : tick - 1;
        stretch->rerun_until = 0;
    }
    laige_set_checkpoint_(m, tick, checksum);
}
