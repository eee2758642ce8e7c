/* ---- Fields with addresses ---- */

/* LAIGE_FIELD(v, unit, hp) visits unit->hp under the name "hp", as laige_int or the
 * function for its type would. It also gives the address, with which laige-detcheck
 * --locate finds the line that wrote the field. It takes numbers, enums and bools, but no
 * bit-fields, and needs C11, C++11, gcc or clang. */
#ifdef __GNUC__
#define LAIGE_FIELD(v, owner, member) __extension__({ \
    typedef __typeof__(&*(owner)) laige_pointer_; \
    LAIGE_LISTING_(laige_pointer_, laige_visited_, #member); \
    LAIGE_VALUE(v, #member, (owner)->member); \
})
#else
#define LAIGE_FIELD(v, owner, member) LAIGE_VALUE(v, #member, (owner)->member)
#endif

/* LAIGE_SKIP(Unit, sprite, frame); stands outside any function. It tells laige-detcheck --audit
 * that those members are left out on purpose, or are visited under other names. */
#define LAIGE_SKIP(type, ...) \
    static struct { \
        type *laige_owner_; \
        struct { char __VA_ARGS__; } laige_skipped_; \
    } LAIGE_JOIN_(laige_exempt_, __COUNTER__) LAIGE_USED_

/* A listing is a variable that nothing reads. The audit finds it in the debug information, which also has its type.
 * A linker may drop its text, unless LAIGE_KEEP_ refers to it. */
#ifdef __GNUC__
#define LAIGE_USED_ __attribute__((used))
#define LAIGE_KEEP_(variable) __asm__ volatile("" : : "r"(&variable))
#define LAIGE_LISTING_(pointer, variable, text) \
    static const struct { \
        pointer laige_owner_; \
        char laige_members_[sizeof text]; \
    } variable LAIGE_USED_ = {0, text}
#else
#define LAIGE_USED_
#define LAIGE_KEEP_(variable) (void)0
#define LAIGE_LISTING_(pointer, variable, text) (void)0
#endif
#define LAIGE_JOIN_(a, b) LAIGE_JOIN_TOKENS_(a, b)
#define LAIGE_JOIN_TOKENS_(a, b) a##b

/* LAIGE_VALUE(v, "rng", rng_index) does the same for any variable or element. */
#define LAIGE_VALUE(v, name, variable) LAIGE_TAKER_(variable)((v), (name), (variable), &(variable), sizeof(variable))

/* A plain char is signed on some CPUs only, so its bits count. */
LAIGE_HOT_ void laige_char_at_(laige_visitor *v, const char *name, char value, const volatile void *address, size_t width) {
    laige_uint_at_(v, name, (unsigned char)value, address, width);
}

#ifndef __cplusplus
#ifdef __GNUC__
#define LAIGE_GENERIC_ __extension__ _Generic
#else
#define LAIGE_GENERIC_ _Generic
#endif
#define LAIGE_TAKER_(variable) (LAIGE_GENERIC_((variable), \
    _Bool: laige_bool_at_, char: laige_char_at_, float: laige_float_at_, double: laige_double_at_, \
    signed char: laige_int_at_, short: laige_int_at_, int: laige_int_at_, long: laige_int_at_, long long: laige_int_at_, \
    unsigned char: laige_uint_at_, unsigned short: laige_uint_at_, unsigned: laige_uint_at_, \
    unsigned long: laige_uint_at_, unsigned long long: laige_uint_at_))

#elif __cplusplus >= 201103L || defined(_MSVC_LANG)
#define LAIGE_TAKER_(variable) laige_number_at_

/* The game may have put its #include in an extern "C" block. */
extern "C++" {
#include <type_traits>

template <typename T>
LAIGE_HOT_ void laige_number_at_(laige_visitor *v, const char *name, T value, const volatile void *address, size_t width) {
    typedef typename std::conditional<std::is_enum<T>::value, std::underlying_type<T>, std::decay<T>>::type::type number;
    static_assert(std::is_arithmetic<number>::value && sizeof(number) <= 8, "LAIGE_FIELD takes a number, an enum or a bool");
    if (std::is_same<number, bool>::value) {
        laige_bool_at_(v, name, static_cast<bool>(value), address, width);
    } else if (std::is_same<number, char>::value) {
        laige_char_at_(v, name, static_cast<char>(value), address, width);
    } else if (std::is_same<number, float>::value) {
        laige_float_at_(v, name, static_cast<float>(value), address, width);
    } else if (std::is_floating_point<number>::value) {
        laige_double_at_(v, name, static_cast<double>(value), address, width);
    } else if (std::is_signed<number>::value) {
        laige_int_at_(v, name, static_cast<int64_t>(value), address, width);
    } else {
        laige_uint_at_(v, name, static_cast<uint64_t>(value), address, width);
    }
}
}
#endif
