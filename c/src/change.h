/* ---- Changes ---- */

/* A change turns one run of cells into another, and can be undone. All numbers are varints:
 *
 *     change  a region, the old size, the new size, some splices, a 0, some patches, and a 0
 *     splice  twice a length, plus 1 to remove; the bytes kept since the last splice; any removed bytes
 *     patch   a length; the gap since the last patch; and so many bytes, the new less the old
 *
 * A splice inserts zeros, which patches then fill in. Here a patch lies within one word. */
enum { LAIGE_NAMES_REGION_ = 0, LAIGE_SPLICED_CELLS_REGION_ = 512 + 1 };

/* A side is the cells of one state that are still to be compared. */
typedef struct {
    const laige_cell_ *next, *end;
} laige_side_;

static inline laige_side_ laige_side_of_(const laige_buffer_ *b) {
    laige_side_ side = {laige_cells_in_(b), laige_cells_in_(b) + laige_count_cells_(b)};
    return side;
}

static inline size_t laige_left_(laige_side_ side) { return (size_t)(side.end - side.next); }

/* laige_corresponds_ reports whether two cells are the same field, or open the same object. */
static inline bool laige_corresponds_(const laige_cell_ *a, const laige_cell_ *b) {
    if (laige_kind_of_(a) == LAIGE_ENTER_AT_ || laige_kind_of_(b) == LAIGE_ENTER_AT_) {
        return a->key == b->key && a->value == b->value;
    }
    return a->key >> 8 == b->key >> 8;
}

/* laige_pass_ moves over a cell, and over the whole object if it opens one. */
static inline void laige_pass_(laige_side_ *side) {
    int depth = laige_kind_of_(side->next++) == LAIGE_ENTER_AT_;
    while (depth > 0 && side->next < side->end) {
        int kind = laige_kind_of_(side->next++);
        depth += (kind == LAIGE_ENTER_ || kind == LAIGE_ENTER_AT_) - (kind == LAIGE_LEAVE_);
    }
}

/* laige_rejoins_ reports whether two sides are in step again once the first has dropped so
 * many cells. One object in common is not enough, because that may only have moved. */
static inline bool laige_rejoins_(laige_side_ longer, size_t dropped, laige_side_ other) {
    if (dropped >= laige_left_(longer) || !laige_corresponds_(longer.next + dropped, other.next)) {
        return false;
    }
    longer.next += dropped;
    laige_pass_(&longer);
    laige_pass_(&other);
    if (longer.next == longer.end || other.next == other.end) {
        return longer.next == longer.end && other.next == other.end;
    }
    return laige_corresponds_(longer.next, other.next);
}

/* A differ writes one change. A wrong guess at what is new only makes that longer. */
typedef struct {
    laige_side_ old, now;
    const laige_cell_ *first;
    laige_buffer_ *splices, *patches;

    /* The last splice ends at this new cell, and the last patch at this offset. */
    const laige_cell_ *spliced;
    size_t patched;
    /* The blocks so far hide so many bytes of cells, of which the last lie after that splice. */
    size_t hidden, hidden_since_splice;

    /* searched counts the cells that were looked ahead, so that the work stays linear. */
    size_t searched;
} laige_differ_;

static inline void laige_patch_(laige_differ_ *d, size_t offset, uint64_t old, uint64_t now) {
    if (old == now || !laige_reserve_(d->patches, 1 + LAIGE_MAX_VARINT_ + 8)) {
        return;
    }
    int from = 0, to = 8;
    while (((old ^ now) >> 8 * from & 0xff) == 0) {
        from++;
    }
    while (((old ^ now) >> 8 * (to - 1) & 0xff) == 0) {
        to--;
    }
    unsigned char *out = d->patches->data + d->patches->size;
    *out++ = (unsigned char)(to - from);
    out = laige_put_varint_(out, offset + (size_t)from - d->patched);
    for (int i = from; i < to; i++) {
        /* A whole word is one difference, and fewer bytes are one each. */
        *out++ = (unsigned char)(to - from == 8 ? (now - old) >> 8 * i : (now >> 8 * i) - (old >> 8 * i));
    }
    d->patches->size = (size_t)(out - d->patches->data);
    d->patched = offset + (size_t)to;
}

/* laige_patch_cell_ makes the next new cell from an old one. */
static inline void laige_patch_cell_(laige_differ_ *d, laige_cell_ old) {
    size_t offset = (size_t)(d->now.next - d->first) * sizeof old + d->hidden;
    laige_patch_(d, offset, old.key, d->now.next->key);
    laige_patch_(d, offset + 8, old.value, d->now.next->value);
    d->now.next++;
}

static inline void laige_splice_(laige_differ_ *d, size_t count, bool removes) {
    const laige_cell_ zero = {0, 0};
    if (count == 0) {
        return;
    }
    laige_append_varint_(d->splices, 2 * count * sizeof zero + removes);
    laige_append_varint_(d->splices, (size_t)(d->now.next - d->spliced) * sizeof zero + d->hidden_since_splice);
    d->hidden_since_splice = 0;
    for (; count > 0 && removes; count--, d->old.next++) {
        laige_append_word_(d->splices, d->old.next->key);
        laige_append_word_(d->splices, d->old.next->value);
    }
    for (; count > 0; count--) {
        laige_patch_cell_(d, zero);
    }
    d->spliced = d->now.next;
}

/* laige_realign_ removes or inserts the fewest cells that bring the sides in step, if it finds any. */
static inline bool laige_realign_(laige_differ_ *d) {
    size_t longest = laige_left_(d->old) > laige_left_(d->now) ? laige_left_(d->old) : laige_left_(d->now);
    size_t allowed = 2 * longest + 8 * (size_t)(d->now.next - d->first);
    for (size_t count = 1; count < longest && d->searched < allowed; count++, d->searched++) {
        bool removes = laige_rejoins_(d->old, count, d->now);
        if (removes || laige_rejoins_(d->now, count, d->old)) {
            laige_splice_(d, count, removes);
            return true;
        }
    }
    return false;
}

/* laige_skip_equal_ is where a box spends most of its time, after the visit. */
static inline void laige_skip_equal_(laige_differ_ *d) {
    const laige_cell_ *old = d->old.next, *now = d->now.next;
    size_t i = 0, count = laige_left_(d->old) < laige_left_(d->now) ? laige_left_(d->old) : laige_left_(d->now);
    while (i + 2 <= count && ((old[i].key ^ now[i].key) | (old[i].value ^ now[i].value) |
                              (old[i + 1].key ^ now[i + 1].key) | (old[i + 1].value ^ now[i + 1].value)) == 0) {
        i += 2;
    }
    d->old.next += i;
    d->now.next += i;
}

/* laige_differ_up_to_ goes through both sides, until each has come to a cell. */
static inline void laige_differ_up_to_(laige_differ_ *d, const laige_cell_ *old_end, const laige_cell_ *new_end) {
    d->old.end = old_end;
    d->now.end = new_end;
    for (laige_skip_equal_(d); laige_left_(d->old) > 0 && laige_left_(d->now) > 0; laige_skip_equal_(d)) {
        if (laige_corresponds_(d->old.next, d->now.next) || !laige_realign_(d)) {
            laige_patch_cell_(d, *d->old.next++);
        }
    }
    laige_splice_(d, laige_left_(d->old), true);
    laige_splice_(d, laige_left_(d->now), false);
}

/* laige_differ_over_ passes a block, at whose first cell both sides stand. Its edits start at first. */
static inline void laige_differ_over_(laige_differ_ *d, const laige_blocks_ *b, const laige_block_ *block, size_t first) {
    const laige_edit_ *edits = (const laige_edit_ *)(const void *)b->edits.data;
    size_t start = (block->new_cell + 1) * sizeof(laige_cell_) + d->hidden, size = laige_words_in_(block->size) * sizeof(laige_cell_);
    for (size_t i = first; i < block->edits_end; i++) {
        size_t offset = (size_t)edits[i].offset;
        laige_patch_(d, start + 2 * offset + 8, laige_get_word_(b->copies.data + block->copy + offset), edits[i].value);
    }
    d->old.next++;
    d->now.next++;
    d->hidden += size;
    d->hidden_since_splice += size;
}

/* laige_append_change_ appends nothing if the cells are equal. Both lack the same blocks. The scratch buffer is for the patches. */
static inline void laige_append_change_(laige_buffer_ *out, const laige_buffer_ *old, const laige_buffer_ *now, const laige_blocks_ *b, laige_buffer_ *scratch) {
    laige_differ_ d = {laige_side_of_(old), laige_side_of_(now), laige_cells_in_(now), out, scratch, laige_cells_in_(now), 0, 0, 0, 0};
    size_t start = out->size;
    scratch->size = 0;
    laige_append_varint_(out, LAIGE_SPLICED_CELLS_REGION_);
    laige_append_varint_(out, old->size + 2 * b->copies.size);
    laige_append_varint_(out, now->size + 2 * b->copies.size);
    size_t empty = out->size;
    for (size_t i = 0; i < laige_count_blocks_(b); i++) {
        const laige_block_ *block = laige_block_at_(b, i);
        laige_differ_up_to_(&d, laige_cells_in_(old) + block->cell, laige_cells_in_(now) + block->new_cell);
        laige_differ_over_(&d, b, block, i > 0 ? block[-1].edits_end : 0);
    }
    laige_differ_up_to_(&d, laige_side_of_(old).end, laige_side_of_(now).end);
    out->failed = out->failed || scratch->failed;
    if (out->size == empty && scratch->size == 0) {
        out->size = start;
        return;
    }
    laige_append_varint_(out, 0);
    laige_append_(out, scratch->data, scratch->size);
    laige_append_varint_(out, 0);
}

static inline void laige_undo_patches_(laige_buffer_ *cells, const unsigned char *from) {
    size_t offset = 0;
    for (size_t length; (length = laige_take_varint_(&from)) > 0; from += length, offset += length) {
        offset += laige_take_varint_(&from);
        laige_cell_ *cell = laige_cells_in_(cells) + offset / sizeof *cell;
        uint64_t *word = offset % sizeof *cell < 8 ? &cell->key : &cell->value;
        if (length == 8) {
            *word -= laige_get_word_(from);
            continue;
        }
        unsigned char bytes[8];
        laige_put_(bytes, *word, 8);
        for (size_t i = 0; i < length; i++) {
            bytes[offset % 8 + i] = (unsigned char)(bytes[offset % 8 + i] - from[i]);
        }
        *word = laige_get_word_(bytes);
    }
}

/* laige_undo_change_ takes cells back over a change. Only memory can run out, and the buffer has then failed. */
static inline void laige_undo_change_(laige_buffer_ *cells, const unsigned char *from) {
    size_t removed = 0;
    for (int field = 0; field < 3; field++) {
        laige_take_varint_(&from);
    }
    const unsigned char *splices = from;
    for (size_t head; (head = laige_take_varint_(&from)) > 0;) {
        laige_take_varint_(&from);
        from += head % 2 * (head / 2);
        removed += head % 2 * (head / 2);
    }
    if (!laige_reserve_(cells, removed)) {
        return;
    }
    laige_undo_patches_(cells, from);
    if (*splices == 0) {
        return;
    }
    /* Once the cells have moved up by all that comes back, one pass can move them down again. */
    laige_cell_ *to = laige_cells_in_(cells), *rest = to + removed / sizeof *to, *end = rest + laige_count_cells_(cells);
    memmove(rest, to, cells->size);
    for (size_t head; (head = laige_take_varint_(&splices)) > 0;) {
        size_t count = head / 2 / sizeof *to, kept = laige_take_varint_(&splices) / sizeof *to;
        memmove(to, rest, kept * sizeof *to);
        to += kept;
        rest += head % 2 ? kept : kept + count;
        for (; head % 2 && count > 0; count--, to++, splices += sizeof *to) {
            to->key = laige_get_word_(splices);
            to->value = laige_get_word_(splices + 8);
        }
    }
    memmove(to, rest, (size_t)(end - rest) * sizeof *to);
    cells->size = (size_t)(to + (end - rest) - laige_cells_in_(cells)) * sizeof *to;
}
