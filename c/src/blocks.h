/* ---- Large raw memory ---- */

/* Raw memory of this size is a block. Its claims go by pages, and several pages may share a bit. */
enum { LAIGE_LARGE_ = 4096, LAIGE_PAGE_ = 256, LAIGE_PAGE_WORDS_ = 512 };

/* Changes say which parts of some raw memory the game has written to, so that a box need not
 * compare the rest. They start as zeros, belong to the box's thread, and are no part of the state. */
typedef struct {
    uint64_t pages_[LAIGE_PAGE_WORDS_];
    /* reader_ is the box that took the last ones. */
    const void *reader_;
} laige_changes;

/* laige_changed comes with each write to the memory, apart from those of the set-up and of a load. */
LAIGE_HOT_API_ void laige_changed(laige_changes *changes, size_t offset, size_t size) {
    for (size_t page = offset / LAIGE_PAGE_; page * LAIGE_PAGE_ < offset + size; page++) {
        changes->pages_[page / 64 % LAIGE_PAGE_WORDS_] |= UINT64_C(1) << page % 64;
    }
}

/* A journal keeps the bytes of a block apart from its other cells, and has only the block's first cell
 * among those. The bytes then compare as they are, and do not move when an object before them is born. */
typedef struct {
    uint64_t key;
    /* cell is the index of that first cell, and copy the offset of the bytes among the copies. */
    size_t cell, size, copy;
    /* sum is what the bytes add to the checksum if they follow the cell numbered summed_after. That is 0 if nothing is known. */
    uint64_t sum, summed_after;
    /* The latest visit had the first cell at new_cell, and its edits of this block end at edits_end. */
    size_t new_cell, edits_end;
} laige_block_;

/* An edit is the new value of eight bytes at an offset. */
typedef struct {
    uint64_t offset, value;
} laige_edit_;

typedef struct {
    laige_buffer_ list, copies, edits;
    /* seen counts the blocks of the latest visit. is_other is set if those are not the ones of the list. */
    size_t seen;
    bool is_other;
    /* If verifies is set, all bytes are compared, and complaint tells of the first change that nobody has claimed. */
    bool verifies;
    char complaint[200];
} laige_blocks_;

static inline laige_block_ *laige_block_at_(const laige_blocks_ *b, size_t i) { return (laige_block_ *)(void *)b->list.data + i; }
static inline size_t laige_count_blocks_(const laige_blocks_ *b) { return b->list.size / sizeof(laige_block_); }
static inline size_t laige_words_in_(size_t size) { return size / 8 + (size % 8 > 0); }

/* laige_compare_page_ adds an edit for each word that differs, in a page that starts at an offset. */
static inline void laige_compare_page_(laige_blocks_ *b, const laige_block_ *block, const unsigned char *bytes, size_t offset) {
    const unsigned char *copy = b->copies.data + block->copy;
    size_t end = block->size - offset < LAIGE_PAGE_ ? block->size : offset + LAIGE_PAGE_;
    if (memcmp(bytes + offset, copy + offset, end - offset) == 0) {
        return;
    }
    for (; offset < end; offset += 8) {
        const laige_edit_ edit = {offset, end - offset < 8 ? laige_get_(bytes + offset, (int)(end - offset)) : laige_get_word_(bytes + offset)};
        if (edit.value != laige_get_word_(copy + offset)) {
            laige_append_(&b->edits, &edit, sizeof edit);
        }
    }
}

/* laige_compare_block_ goes in strides of 64 pages, for which a word of the claims stands. Those may be NULL. */
static inline void laige_compare_block_(laige_blocks_ *b, const laige_block_ *block, const char *name, const unsigned char *bytes, const uint64_t *claims) {
    const size_t stride = 64 * LAIGE_PAGE_;
    for (size_t start = 0; start < block->size; start += stride) {
        size_t size = block->size - start < stride ? block->size - start : stride;
        uint64_t claimed = claims ? claims[start / stride % LAIGE_PAGE_WORDS_] : UINT64_MAX;
        uint64_t pages = b->verifies ? UINT64_MAX : claimed;
        if (pages == UINT64_MAX && memcmp(bytes + start, b->copies.data + block->copy + start, size) == 0) {
            continue;
        }
        for (size_t at = start; pages != 0 && at < start + size; at += LAIGE_PAGE_, pages >>= 1, claimed >>= 1) {
            size_t before = b->edits.size;
            if (pages & 1) {
                laige_compare_page_(b, block, bytes, at);
            }
            if (b->edits.size > before && !(claimed & 1) && !b->complaint[0]) {
                size_t byte = at;
                while (bytes[byte] == b->copies.data[block->copy + byte]) {
                    byte++;
                }
                snprintf(b->complaint, sizeof b->complaint, "%.64s[%" PRIu64 "] has changed without a call of laige_changed, so a player's box would miss that", name, (uint64_t)byte);
            }
        }
    }
}

/* laige_take_block_ takes one whose first cell the visit has just made. The changes may be NULL. */
LAIGE_APART_ void laige_take_block_(laige_blocks_ *b, size_t cell, uint64_t key, const char *name, const unsigned char *bytes, size_t size, laige_changes *changes) {
    laige_block_ *block = b->seen < laige_count_blocks_(b) ? laige_block_at_(b, b->seen) : NULL;
    b->seen++;
    b->is_other = b->is_other || !block || block->key != key || block->size != size;
    if (!b->is_other) {
        laige_compare_block_(b, block, name, bytes, changes && changes->reader_ == block ? changes->pages_ : NULL);
        block->new_cell = cell;
        block->edits_end = b->edits.size / sizeof(laige_edit_);
    }
    if (changes) {
        memset(changes->pages_, 0, sizeof changes->pages_);
        changes->reader_ = b->is_other ? NULL : block;
    }
}

/* laige_keep_edits_ makes the blocks as the latest visit has found them. */
static inline void laige_keep_edits_(laige_blocks_ *b) {
    const laige_edit_ *edits = (const laige_edit_ *)(const void *)b->edits.data;
    for (size_t i = 0, next = 0; i < laige_count_blocks_(b); i++) {
        laige_block_ *block = laige_block_at_(b, i);
        block->cell = block->new_cell;
        for (; next < block->edits_end; next++) {
            unsigned char *word = b->copies.data + block->copy + edits[next].offset;
            uint64_t number = block->summed_after + 1 + edits[next].offset / 8;
            block->sum += laige_mix_(number, LAIGE_MORE_, edits[next].value) - laige_mix_(number, LAIGE_MORE_, laige_get_word_(word));
            laige_put_(word, edits[next].value, 8);
        }
    }
}

/* laige_checksum_with_ is laige_checksum_ for cells whose blocks lie apart. Only a block that has moved is summed again. */
static inline uint64_t laige_checksum_with_(const laige_buffer_ *cells, laige_blocks_ *b) {
    uint64_t sum = 0, number = 0;
    size_t next = 0;
    for (size_t i = 0; i < laige_count_blocks_(b); i++) {
        laige_block_ *block = laige_block_at_(b, i);
        sum += laige_sum_cells_(laige_cells_in_(cells) + next, block->cell + 1 - next, number);
        number += block->cell + 1 - next;
        next = block->cell + 1;
        if (block->summed_after != number) {
            block->summed_after = number;
            block->sum = laige_sum_words_(b->copies.data + block->copy, laige_words_in_(block->size), number);
        }
        sum += block->sum;
        number += laige_words_in_(block->size);
    }
    if (next < laige_count_cells_(cells)) {
        sum += laige_sum_cells_(laige_cells_in_(cells) + next, laige_count_cells_(cells) - next, number);
    }
    return sum > 0 ? sum : 1;
}

/* laige_fold_ takes the blocks out of cells that have them all. Without the memory for that, it leaves them there. */
LAIGE_APART_ void laige_fold_(laige_buffer_ *cells, laige_blocks_ *b) {
    laige_cell_ *all = laige_cells_in_(cells);
    size_t count = laige_count_cells_(cells), blocks = 0, words = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (laige_kind_of_(&all[i]) == LAIGE_BYTES_ && all[i].value >= LAIGE_LARGE_) {
            blocks++;
            words += laige_words_in_((size_t)all[i].value);
            i += laige_words_in_((size_t)all[i].value);
        }
    }
    if (!laige_reserve_(&b->list, blocks * sizeof(laige_block_)) || !laige_reserve_(&b->copies, 8 * words)) {
        b->list.failed = b->copies.failed = false;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const laige_cell_ cell = all[i];
        all[kept++] = cell;
        if (laige_kind_of_(&cell) == LAIGE_BYTES_ && cell.value >= LAIGE_LARGE_) {
            const laige_block_ block = {cell.key, kept - 1, (size_t)cell.value, b->copies.size, 0, 0, 0, 0};
            laige_append_(&b->list, &block, sizeof block);
            for (size_t left = laige_words_in_(block.size); left > 0; left--, b->copies.size += 8) {
                laige_put_(b->copies.data + b->copies.size, all[++i].value, 8);
            }
        }
    }
    cells->size = kept * sizeof *all;
}

/* laige_unfold_ puts the blocks back among the cells. It reports whether there was the memory for that. */
LAIGE_APART_ bool laige_unfold_(laige_buffer_ *cells, laige_blocks_ *b) {
    size_t end = laige_count_cells_(cells), hidden = b->copies.size / 8;
    if (!laige_reserve_(cells, hidden * sizeof(laige_cell_))) {
        return false;
    }
    laige_cell_ *all = laige_cells_in_(cells);
    cells->size += hidden * sizeof *all;
    for (size_t i = laige_count_blocks_(b); i-- > 0;) {
        const laige_block_ *block = laige_block_at_(b, i);
        size_t first = block->cell + 1, words = laige_words_in_(block->size);
        memmove(all + first + hidden, all + first, (end - first) * sizeof *all);
        hidden -= words;
        end = first;
        for (size_t word = 0; word < words; word++) {
            const laige_cell_ cell = {LAIGE_MORE_, laige_get_word_(b->copies.data + block->copy + 8 * word)};
            all[first + hidden + word] = cell;
        }
    }
    b->list.size = b->copies.size = 0;
    return true;
}
