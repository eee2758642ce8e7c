/* ---- Many calls at once ---- */

/* A call into this library is slow from another language. So a binding lists the calls of a visit, and makes one. */
typedef struct {
    /* name is the address of a name that keeps its text for ever. If it is 0, the name is in the text, as the value says. */
    uint64_t name;
    /* value is a number's bits or a scope's index. For text it has the offset in the high half, and the size in the low. */
    uint64_t value;
    /* kind is the letter that a cell has. It cannot be that of raw memory. */
    uint64_t kind;
} laige_call;

static inline void laige_take_call_(laige_visitor *v, const laige_call *call, const char *text) {
    const char *name = (const char *)(uintptr_t)call->name;
    if (!name) {
        laige_enter(v, text + (call->value >> 32));
    } else if (call->kind == LAIGE_TEXT_) {
        laige_string(v, name, text + (call->value >> 32), (uint32_t)call->value);
    } else if (call->kind == LAIGE_ENTER_ || call->kind == LAIGE_ENTER_AT_) {
        laige_open_scope_(v, (int)call->kind, name, (int64_t)call->value);
    } else if (call->kind == LAIGE_LEAVE_) {
        laige_leave(v);
    } else {
        laige_take_(v, (int)call->kind, name, call->value, NULL, 0);
    }
}

/* laige_calls makes some calls of a visit. The binding must keep its scopes under 256 deep. */
LAIGE_API_ void laige_calls(laige_visitor *v, const laige_call *calls, size_t count, const char *text) {
    for (const laige_call *call = calls; call < calls + count; call++) {
        const char *name = (const char *)(uintptr_t)call->name;
        if (v->next_ == v->end_ || !name || call->kind == LAIGE_TEXT_) {
            v->depth_ = 0;
            laige_take_call_(v, call, text);
            continue;
        }
        laige_recent_name_ *recent = &v->names_->recent[(uintptr_t)name % LAIGE_RECENT_NAMES_];
        if (recent->lasting != name) {
            /* The text of a long name would not be replaced, and must not stay with another hash. */
            recent->text[0] = 0;
            recent->hash = laige_learn_name_(v->names_, name);
            recent->lasting = name;
        }
        laige_add_cell_(v, (int)call->kind, recent->hash, call->value);
    }
}

/* laige_give_up stops the box of a visit that cannot go on. The box keeps what it has, and its file says why. The text must last. */
LAIGE_API_ void laige_give_up(laige_visitor *v, const char *why) { v->error_ = why; }
