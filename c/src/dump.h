/* ---- Dumps ---- */

/* laige_print_escaped_ keeps text on one line and in one word. */
static inline void laige_print_escaped_(FILE *out, const unsigned char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        fprintf(out, laige_needs_escape_(text[i]) ? "\\x%02x" : "%c", text[i]);
    }
}

/* A longer value prints as its start, its size and its hash. */
#define LAIGE_MOST_PRINTED_ 48

static inline void laige_print_value_(FILE *out, int kind, uint64_t value, const unsigned char *data) {
    size_t shown = value < LAIGE_MOST_PRINTED_ ? (size_t)value : LAIGE_MOST_PRINTED_;
    switch (kind) {
    case LAIGE_INT_:
        fprintf(out, "%" PRId64, (int64_t)value);
        return;
    case LAIGE_UINT_:
        fprintf(out, "%" PRIu64, value);
        return;
    case LAIGE_BOOL_:
        fputs(value ? "true" : "false", out);
        return;
    case LAIGE_TEXT_:
        fputc('"', out);
        laige_print_escaped_(out, data, shown);
        break;
    case LAIGE_BYTES_:
        fputs("x:", out);
        for (size_t i = 0; i < shown; i++) {
            fprintf(out, "%02x", data[i]);
        }
        break;
    default:
        laige_print_float_(out, value, kind == LAIGE_FLOAT_);
        return;
    }
    if (shown < value) {
        fprintf(out, "...%" PRIu64 ",%016" PRIx64, value, laige_fnv_(LAIGE_FNV_OFFSET_, data, (size_t)value));
    }
    fputs(kind == LAIGE_TEXT_ ? "\"" : "", out);
}

/* laige_print_name_ prints a field's name after those of its scopes, each of
 * which ends in a 0. */
static inline void laige_print_name_(FILE *out, const laige_buffer_ *scopes, const char *name) {
    size_t printed = 0;
    for (size_t next = 0; next <= scopes->size;) {
        const char *part = next < scopes->size ? (const char *)scopes->data + next : name;
        size_t size = strlen(part);
        fputs(printed > 0 && size > 0 && part[0] != '[' ? "." : "", out);
        laige_print_escaped_(out, (const unsigned char *)part, size);
        printed += size;
        next += size + 1;
    }
    fputs(printed > 0 ? " " : "value ", out);
}

/* laige_print_records_ prints records as the sections of a dump. It returns false
 * if memory runs out. Any address comes after its value, with the width and the kind. */
static inline bool laige_print_records_(FILE *out, const laige_buffer_ *records) {
    laige_buffer_ scopes = laige_new_buffer_(NULL);
    uint64_t address = 0;
    char width = 0;
    for (size_t next = 0; next < records->size && !scopes.failed;) {
        int kind = records->data[next];
        const char *name = (const char *)records->data + next + 1;
        const unsigned char *data = (const unsigned char *)name + strlen(name) + 1 + 8;
        uint64_t value = laige_get_(data - 8, 8);
        char index[24] = "";
        switch (kind) {
        case LAIGE_SECTION_:
            fputs(next > 0 ? "\nstep " : "step ", out);
            scopes.size = 0;
            laige_print_escaped_(out, (const unsigned char *)name, strlen(name));
            fputc('\n', out);
            break;
        case LAIGE_ENTER_:
        case LAIGE_ENTER_AT_:
            if (kind == LAIGE_ENTER_AT_) {
                snprintf(index, sizeof index, "[%" PRId64 "]", (int64_t)value);
            }
            laige_append_(&scopes, name, strlen(name));
            laige_append_(&scopes, index, strlen(index) + 1);
            break;
        case LAIGE_ADDRESS_:
            address = value;
            width = name[0];
            break;
        case LAIGE_LEAVE_:
            /* Drop the last scope's 0, and then its name. */
            scopes.size -= scopes.size > 0;
            while (scopes.size > 0 && scopes.data[scopes.size - 1] != 0) {
                scopes.size--;
            }
            break;
        default:
            laige_print_name_(out, &scopes, name);
            laige_print_value_(out, kind, value, data);
            if (address != 0) {
                fprintf(out, " %#" PRIx64 " %c %c", address, width, kind);
            }
            address = 0;
            fputc('\n', out);
        }
        next = (size_t)(data - records->data) + (kind == LAIGE_TEXT_ || kind == LAIGE_BYTES_ ? (size_t)value : 0);
    }
    fputc('\n', out);
    bool has_failed = records->failed || scopes.failed;
    laige_free_buffer_(&scopes);
    return !has_failed;
}

/* laige_add_section_ keeps the state as it is, because running the tick again could reroll a flaky bug. */
static inline void laige_add_section_(laige_buffer_ *records, const char *label, laige_visit visit, const void *state, bool wants_addresses) {
    laige_visitor v = laige_new_visitor_(records);
    v.wants_addresses_ = wants_addresses;
    laige_emit_record_(&v, LAIGE_SECTION_, label && *label ? label : "unnamed", 0);
    visit(&v, state);
}
