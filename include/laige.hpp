// laige.hpp visits ordinary C++ types for laige.h, which must lie beside it. It needs C++17.
//
// List the members of each type once, beside the type or outside any namespace:
//
//     struct Unit { int id, hp; Vec pos; std::vector<Vec> path; Unit *target; Sprite sprite; };
//     LAIGE_FIELDS(Unit, hp, pos, path, target);
//     LAIGE_ID(Unit, id);        // Optional: lists go by it, and plain pointers stand for it.
//     LAIGE_SKIP(Unit, sprite);  // Optional: the audit then passes over these.
//
//     static void visit(laige_visitor *v, const void *state) {
//         const Game &game = *static_cast<const Game *>(state);
//         laige::visit(v, "units", game.units);  // units[7].path[0].x
//         laige::visit(v, "rng", game.rng);
//     }
//
// A standard type gives the same fields with every standard library:
//
//     numbers, enums, atomics, durations   one field
//     strings, arrays of char, bitsets     one text
//     arrays and containers                name[position] or name[id]; raw memory if they hold bytes in a row
//     maps                                 name[3] or name["salt"], and for any other key name[position].key and .value
//     unordered containers                 the same, in the order of their keys
//     sets and maps of pointers            the same, in an order that owes nothing to addresses
//     optionals and owning pointers        what they hold, or nothing
//     plain and weak pointers              the id of what they point to, or nothing
//     variants                             name.index and name.value
//     pairs and tuples                     name.first and name.second, or name[position]
//     random engines                       the next two numbers that they would give
//     a type with cereal's serialize/save  the fields that it names
//
// For private members, write "friend LAIGE_FIELDS(...);" in the class. For a template, write
// "template <class T> LAIGE_FIELDS(Vec<T>, ...);", with brackets around a type that has a comma. A type can
// also have a member function "void laige_fields(laige_visitor *) const". A base class needs a virtual one.
#ifndef LAIGE_HPP
#define LAIGE_HPP

#include <algorithm>
#include <atomic>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "laige.h"

// Games put the serializers of other people's types in this namespace.
namespace cereal {
class access;
}

namespace laige {

// visit visits a value under a name.
template <class T>
void visit(laige_visitor *v, const char *name, const T &value);

// exactly keeps a derived class from passing for its base, whose list would lack its members.
template <class T>
struct exactly {};

namespace detail {

template <class, template <class> class Expression, class T>
struct detect : std::false_type {};
template <template <class> class Expression, class T>
struct detect<std::void_t<Expression<T>>, Expression, T> : std::true_type {};

// has reports whether an expression is valid for a type.
template <template <class> class Expression, class T>
constexpr bool has = detect<void, Expression, T>::value;

template <class T, template <class...> class Template>
constexpr bool is = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is<Template<Arguments...>, Template> = true;

template <class T>
constexpr bool is_bitset = false;
template <std::size_t N>
constexpr bool is_bitset<std::bitset<N>> = true;

template <class T>
constexpr bool is_whole = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
constexpr bool is_byte = std::is_same_v<T, unsigned char> || std::is_same_v<T, std::byte>;
template <class T>
constexpr bool is_string = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

template <class T>
const T &some();

template <class Tag>
class basic_archive;
using archive = basic_archive<cereal::access>;

// These are the expressions for has.
template <class T> using listed = decltype(laige_fields(std::declval<laige_visitor *>(), some<T>(), exactly<T>()));
template <class T> using own_list = decltype(some<T>().laige_fields(std::declval<laige_visitor *>()));
template <class T> using id = decltype(laige_id(std::declval<laige_visitor *>(), some<T>()));
template <class T> using range = decltype(std::begin(some<T>()) != std::end(some<T>()));
template <class T> using element = std::decay_t<decltype(*std::begin(some<T>()))>;
template <class T> using row = decltype(std::data(some<T>()) + std::size(some<T>()));
template <class T> using mapped = typename T::mapped_type;
template <class T> using hashed = typename T::hasher;
template <class T> using key = typename T::key_type;
template <class T> using by_address = std::enable_if_t<std::is_pointer_v<key<T>> || is<key<T>, std::unique_ptr> || is<key<T>, std::shared_ptr>>;
template <class T> using adapted = typename T::container_type;
template <class T> using top = decltype(some<T>().top());
template <class T> using engine = decltype(std::declval<T &>().discard(T::max() - T::min()), std::declval<T &>()());
template <class T> using named = decltype(std::enable_if_t<std::is_same_v<decltype(T::name), const char *>>(), some<T>().value);
template <class T> using base = decltype(*some<T>().base_ptr);
template <class T> using binary = decltype(static_cast<const void *>(some<T>().data), some<T>().size + 0);
template <class T> using size_tag = std::enable_if_t<std::is_integral_v<std::remove_reference_t<decltype(T::size)>> && sizeof(T) <= 8>;
template <class T> using own_save = decltype(some<T>().save(std::declval<archive &>()));
template <class T> using own_save_of = decltype(some<T>().save(std::declval<archive &>(), 0u));
template <class T> using own_serialize = decltype(std::declval<T &>().serialize(std::declval<archive &>()));
template <class T> using own_serialize_of = decltype(std::declval<T &>().serialize(std::declval<archive &>(), 0u));
template <class T> using free_save = decltype(save(std::declval<archive &>(), some<T>()));
template <class T> using free_save_of = decltype(save(std::declval<archive &>(), some<T>(), 0u));
template <class T> using free_serialize = decltype(serialize(std::declval<archive &>(), std::declval<T &>()));
template <class T> using free_serialize_of = decltype(serialize(std::declval<archive &>(), std::declval<T &>(), 0u));

template <class T>
constexpr bool has_serializer = has<own_save, T> || has<own_save_of, T> || has<own_serialize, T> || has<own_serialize_of, T> ||
                                has<free_save, T> || has<free_save_of, T> || has<free_serialize, T> || has<free_serialize_of, T>;

// The compiler's message has the type in the name of this.
template <class T>
struct cannot_visit {
    static_assert(!std::is_same_v<T, T>, "laige cannot visit this type: give it LAIGE_FIELDS; give what a plain pointer leads to LAIGE_ID, "
                                         "and a base class a virtual laige_fields");
};

// A basic_archive stands in for one of cereal's, or of any serializer that is called in the same way.
template <class Tag>
class basic_archive {
public:
    using is_saving = std::true_type;
    using is_loading = std::false_type;

    explicit basic_archive(laige_visitor *v) : v_(v) {}

    template <class... Values>
    basic_archive &operator()(const Values &...values) {
        (take(values), ...);
        return *this;
    }
    template <class T>
    basic_archive &operator&(const T &value) { return (*this)(value); }
    template <class T>
    basic_archive &operator<<(const T &value) { return (*this)(value); }

    // run calls a value's serializer. A version counts as the latest, so that no member is left out.
    template <class T>
    void run(const T &value) {
        LAIGE_LISTING_(T *, laige_visited_, "");
        T &writable = const_cast<T &>(value);
        constexpr unsigned latest = ~0u;
        if constexpr (has<own_save, T>) {
            value.save(*this);
        } else if constexpr (has<own_save_of, T>) {
            value.save(*this, latest);
        } else if constexpr (has<own_serialize, T>) {
            writable.serialize(*this);
        } else if constexpr (has<own_serialize_of, T>) {
            writable.serialize(*this, latest);
        } else if constexpr (has<free_save, T>) {
            save(*this, value);
        } else if constexpr (has<free_save_of, T>) {
            save(*this, value, latest);
        } else if constexpr (has<free_serialize, T>) {
            serialize(*this, writable);
        } else {
            serialize(*this, writable, latest);
        }
        (void)writable, (void)latest;
    }

private:
    template <class T>
    void take(const T &value) {
        if constexpr (has<named, T> && !has<listed, T> && !has_serializer<T>) {
            take_as(value.name, value.value);
        } else if constexpr (has<base, T>) {
            run(*value.base_ptr);
        } else if constexpr (has<size_tag, T> && !has<listed, T> && !has_serializer<T>) {
            laige_uint(v_, "size", value.size);
        } else {
            laige_enter_at(v_, "value", unnamed_++);
            take_as("", value);
            laige_leave(v_);
        }
    }

    template <class T>
    void take_as(const char *name, const T &value) {
        if constexpr (has<binary, T> && !has<listed, T>) {
            laige_bytes(v_, name, value.data, static_cast<std::size_t>(value.size));
        } else {
            laige::visit(v_, name, value);
        }
    }

    laige_visitor *v_;
    std::int64_t unnamed_ = 0;
};

template <class T>
std::uint64_t hash_of(const T &value) {
    return laige_hash_([](laige_visitor *v, const void *state) { laige::visit(v, "", *static_cast<const T *>(state)); }, &value, true);
}

// index_of returns the id of an element, or of what it points to, or else its position.
template <class T>
std::int64_t index_of(laige_visitor *v, const T &element, std::int64_t position) {
    if constexpr (has<id, T>) {
        return static_cast<std::int64_t>(laige_id(v, element));
    } else if constexpr (is<T, std::unique_ptr> || is<T, std::shared_ptr>) {
        return element ? index_of(v, *element, position) : -1 - position;
    } else {
        return (void)v, position;
    }
}

template <class T>
void visit_element(laige_visitor *v, const char *name, std::int64_t position, const T &element) {
    laige_enter_at(v, name, index_of(v, element, position));
    laige::visit(v, "", element);
    laige_leave(v);
}

template <class Key, class Value>
void visit_entry(laige_visitor *v, const char *name, std::int64_t position, const Key &key, const Value &value) {
    if constexpr (is_whole<Key>) {
        laige_enter_at(v, name, std::is_same_v<Key, char> ? static_cast<unsigned char>(key) : static_cast<std::int64_t>(key));
        laige::visit(v, "", value);
    } else if constexpr (is_string<Key>) {
        laige_enter(v, name);
        laige_enter(v, ("[\"" + std::string(key) + "\"]").c_str());
        laige::visit(v, "", value);
        laige_leave(v);
    } else {
        laige_enter_at(v, name, position);
        laige::visit(v, "key", key);
        laige::visit(v, "value", value);
    }
    laige_leave(v);
}

// precedes orders the keys of an unordered container in a way that owes nothing to addresses or to a library's hash.
template <class T>
bool precedes(const T &a, const T &b) {
    if constexpr (std::is_same_v<T, char>) {
        return static_cast<unsigned char>(a) < static_cast<unsigned char>(b);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || is_string<T>) {
        return a < b;
    } else {
        return hash_of(a) < hash_of(b);
    }
}

template <class Container, class Element>
void visit_item(laige_visitor *v, const char *name, std::int64_t position, const Element &item) {
    if constexpr (has<mapped, Container>) {
        visit_entry(v, name, position, item.first, item.second);
    } else {
        visit_element(v, name, position, item);
    }
}

template <class Container>
void visit_unordered(laige_visitor *v, const char *name, const Container &all) {
    using Item = typename Container::value_type;
    std::vector<const Item *> items;
    items.reserve(all.size());
    for (const Item &item : all) {
        items.push_back(std::addressof(item));
    }
    std::sort(items.begin(), items.end(), [](const Item *a, const Item *b) {
        if constexpr (has<mapped, Container>) {
            // A multimap may have a key several times.
            return precedes(a->first, b->first) || (!precedes(b->first, a->first) && precedes(a->second, b->second));
        } else {
            return precedes(*a, *b);
        }
    });
    std::int64_t position = 0;
    for (const Item *item : items) {
        visit_item<Container>(v, name, position++, *item);
    }
}

template <class Container>
void visit_range(laige_visitor *v, const char *name, const Container &all) {
    if constexpr (has<row, Container> && is_byte<element<Container>>) {
        laige_bytes(v, name, std::data(all), std::size(all));
    } else if constexpr (has<hashed, Container> || has<by_address, Container>) {
        visit_unordered(v, name, all);
    } else {
        std::int64_t position = 0;
        for (const auto &item : all) {
            if constexpr (std::is_same_v<Container, std::vector<bool>>) {
                // An element is a stand-in without an address.
                laige_enter_at(v, name, position++);
                laige_bool(v, "", item);
                laige_leave(v);
            } else {
                visit_item<Container>(v, name, position++, item);
            }
        }
    }
}

// visit_adapter takes a copy apart, because each library keeps a heap in its own way.
template <class T>
void visit_adapter(laige_visitor *v, const char *name, T copy) {
    for (std::int64_t position = 0; !copy.empty(); copy.pop()) {
        if constexpr (has<top, T>) {
            visit_element(v, name, position++, copy.top());
        } else {
            visit_element(v, name, position++, copy.front());
        }
    }
}

// visit_held visits what an optional or an owning pointer holds.
template <class T>
void visit_held(laige_visitor *v, const char *name, const T &held) {
    if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T> && !has<own_list, T>) {
        cannot_visit<T>();
    } else if constexpr (std::is_arithmetic_v<T> || is_string<T> || has<listed, T>) {
        laige::visit(v, name, held);
    } else {
        // An empty container must not pass for none.
        laige_enter(v, name);
        laige::visit(v, "", held);
        laige_leave(v);
    }
}

template <class T>
void visit_reference(laige_visitor *v, const char *name, const T *target) {
    if constexpr (!has<id, T>) {
        cannot_visit<const T *>();
    } else if (target) {
        laige_int(v, name, static_cast<std::int64_t>(laige_id(v, *target)));
    }
}

// visit_number gives no address, for a number that is only a copy.
template <class T>
void visit_number(laige_visitor *v, const char *name, T number) {
    laige_number_at_(v, name, number, nullptr, 0);
}

// visit_parts visits what lies within the scope of a value.
template <class T>
void visit_parts(laige_visitor *v, const T &value) {
    if constexpr (has<own_list, T> || has<listed, T>) {
        // The audit must know the type, also if its function is written by hand.
        LAIGE_LISTING_(T *, laige_visited_, "");
    }
    if constexpr (has<own_list, T>) {
        value.laige_fields(v);
    } else if constexpr (has<listed, T>) {
        laige_fields(v, value, exactly<T>());
    } else if constexpr (is<T, std::pair>) {
        laige::visit(v, "first", value.first);
        laige::visit(v, "second", value.second);
    } else if constexpr (is<T, std::tuple>) {
        [[maybe_unused]] std::int64_t position = 0;
        std::apply([&](const auto &...parts) { ((laige_enter_at(v, "", position++), laige::visit(v, "", parts), laige_leave(v)), ...); }, value);
    } else if constexpr (is<T, std::variant>) {
        laige_int(v, "index", value.valueless_by_exception() ? -1 : static_cast<std::int64_t>(value.index()));
        if (!value.valueless_by_exception()) {
            std::visit([v](const auto &held) { laige::visit(v, "value", held); }, value);
        }
    } else if constexpr (has<engine, T>) {
        // Each library lays out an engine in its own way, but the standard fixes what it gives.
        T copy = value;
        laige_uint(v, "next", copy());
        laige_uint(v, "after_next", copy());
    } else if constexpr (has_serializer<T>) {
        archive(v).run(value);
    } else if constexpr (!std::is_same_v<T, std::monostate>) {
        cannot_visit<T>();
    }
}

}  // namespace detail

template <class T>
void visit(laige_visitor *v, const char *name, const T &value) {
    using namespace detail;
    constexpr bool is_own = has<listed, T> || has<own_list, T>;
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        LAIGE_VALUE(v, name, value);
    } else if constexpr (is_string<T>) {
        laige_string(v, name, value.data(), value.size());
    } else if constexpr (std::is_array_v<T> && std::is_same_v<std::remove_extent_t<T>, char>) {
        laige_string(v, name, value, static_cast<std::size_t>(std::find(std::begin(value), std::end(value), '\0') - value));
    } else if constexpr (std::is_same_v<T, const char *>) {
        laige_text(v, name, value);
    } else if constexpr (std::is_pointer_v<T>) {
        visit_reference(v, name, value);
    } else if constexpr (is<T, std::weak_ptr>) {
        visit_reference(v, name, value.lock().get());
    } else if constexpr (is<T, std::optional> || is<T, std::unique_ptr> || is<T, std::shared_ptr>) {
        // Shared pointers may go round in a circle. The visitor then has an error, once the scopes nest too deep.
        if (value && !v->error_) {
            visit_held(v, name, *value);
        }
    } else if constexpr (is<T, std::atomic>) {
        visit_number(v, name, value.load());
    } else if constexpr (is<T, std::chrono::duration>) {
        visit_number(v, name, value.count());
    } else if constexpr (is_bitset<T>) {
        laige::visit(v, name, value.to_string());
    } else if constexpr (!is_own && has<range, T>) {
        visit_range(v, name, value);
    } else if constexpr (!is_own && has<adapted, T>) {
        visit_adapter(v, name, value);
    } else {
        laige_enter(v, name);
        visit_parts(v, value);
        laige_leave(v);
    }
}

// visit_if visits the elements of a range for which a function is true, such as the used slots of a pool. Each keeps its position.
template <class Range, class Predicate>
void visit_if(laige_visitor *v, const char *name, const Range &range, Predicate counts) {
    std::int64_t position = 0;
    for (const auto &element : range) {
        if (counts(element)) {
            detail::visit_element(v, name, position, element);
        }
        position++;
    }
}

}  // namespace laige

// LAIGE_FIELDS lists up to 64 members of a type. A member may also be a part of one, as in box.size.
#define LAIGE_FIELDS(Type, ...) \
    inline void laige_fields(laige_visitor *laige_visitor_, const LAIGE_TYPE_(Type) &laige_object_, ::laige::exactly<LAIGE_TYPE_(Type)>) { \
        using laige_pointer_ [[maybe_unused]] = LAIGE_TYPE_(Type) *; \
        LAIGE_LISTING_(laige_pointer_, laige_listed_, #__VA_ARGS__); \
        LAIGE_KEEP_(laige_listed_); \
        LAIGE_EXPAND_(LAIGE_JOIN_(LAIGE_JOIN_(LAIGE_EACH_, LAIGE_COUNT_(__VA_ARGS__)), _)(__VA_ARGS__)) \
    } \
    static_assert(true, "")

// LAIGE_ID names the member that tells the objects of a type apart. It must be a whole number.
#define LAIGE_ID(Type, member) \
    inline auto laige_id(laige_visitor *, const LAIGE_TYPE_(Type) &laige_object_) { \
        using laige_pointer_ [[maybe_unused]] = LAIGE_TYPE_(Type) *; \
        LAIGE_LISTING_(laige_pointer_, laige_exempt_, #member); \
        LAIGE_KEEP_(laige_exempt_); \
        return laige_object_.member; \
    } \
    static_assert(true, "")

// LAIGE_TYPE_ takes any brackets off a type. With them or without, LAIGE_TAG_ comes to stand before it, and is then dropped.
#define LAIGE_TYPE_(Type) LAIGE_UNTAG_(LAIGE_TAG_ Type)
#define LAIGE_TAG_(...) LAIGE_TAG_ __VA_ARGS__
#define LAIGE_UNTAG_(...) LAIGE_UNTAG_TOKENS_(__VA_ARGS__)
#define LAIGE_UNTAG_TOKENS_(...) LAIGE_DROP_##__VA_ARGS__
#define LAIGE_DROP_LAIGE_TAG_

// The preprocessor has no loop. LAIGE_EXPAND_ is for the old one of MSVC.
#define LAIGE_MEMBER_(member) ::laige::visit(laige_visitor_, #member, laige_object_.member);
#define LAIGE_EXPAND_(tokens) tokens
#define LAIGE_COUNT_(...) LAIGE_EXPAND_(LAIGE_PICK_(__VA_ARGS__, \
    64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, \
    27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))
#define LAIGE_PICK_( \
    m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15, m16, m17, m18, m19, m20, m21, m22, m23, m24, m25, m26, m27, m28, m29, m30, m31, \
    m32, m33, m34, m35, m36, m37, m38, m39, m40, m41, m42, m43, m44, m45, m46, m47, m48, m49, m50, m51, m52, m53, m54, m55, m56, m57, m58, m59, m60, \
    m61, m62, m63, m64, count, ...) count
#define LAIGE_EACH_1_(m) LAIGE_MEMBER_(m)
#define LAIGE_EACH_2_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_1_(__VA_ARGS__))
#define LAIGE_EACH_3_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_2_(__VA_ARGS__))
#define LAIGE_EACH_4_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_3_(__VA_ARGS__))
#define LAIGE_EACH_5_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_4_(__VA_ARGS__))
#define LAIGE_EACH_6_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_5_(__VA_ARGS__))
#define LAIGE_EACH_7_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_6_(__VA_ARGS__))
#define LAIGE_EACH_8_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_7_(__VA_ARGS__))
#define LAIGE_EACH_9_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_8_(__VA_ARGS__))
#define LAIGE_EACH_10_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_9_(__VA_ARGS__))
#define LAIGE_EACH_11_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_10_(__VA_ARGS__))
#define LAIGE_EACH_12_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_11_(__VA_ARGS__))
#define LAIGE_EACH_13_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_12_(__VA_ARGS__))
#define LAIGE_EACH_14_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_13_(__VA_ARGS__))
#define LAIGE_EACH_15_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_14_(__VA_ARGS__))
#define LAIGE_EACH_16_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_15_(__VA_ARGS__))
#define LAIGE_EACH_17_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_16_(__VA_ARGS__))
#define LAIGE_EACH_18_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_17_(__VA_ARGS__))
#define LAIGE_EACH_19_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_18_(__VA_ARGS__))
#define LAIGE_EACH_20_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_19_(__VA_ARGS__))
#define LAIGE_EACH_21_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_20_(__VA_ARGS__))
#define LAIGE_EACH_22_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_21_(__VA_ARGS__))
#define LAIGE_EACH_23_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_22_(__VA_ARGS__))
#define LAIGE_EACH_24_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_23_(__VA_ARGS__))
#define LAIGE_EACH_25_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_24_(__VA_ARGS__))
#define LAIGE_EACH_26_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_25_(__VA_ARGS__))
#define LAIGE_EACH_27_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_26_(__VA_ARGS__))
#define LAIGE_EACH_28_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_27_(__VA_ARGS__))
#define LAIGE_EACH_29_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_28_(__VA_ARGS__))
#define LAIGE_EACH_30_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_29_(__VA_ARGS__))
#define LAIGE_EACH_31_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_30_(__VA_ARGS__))
#define LAIGE_EACH_32_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_31_(__VA_ARGS__))
#define LAIGE_EACH_33_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_32_(__VA_ARGS__))
#define LAIGE_EACH_34_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_33_(__VA_ARGS__))
#define LAIGE_EACH_35_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_34_(__VA_ARGS__))
#define LAIGE_EACH_36_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_35_(__VA_ARGS__))
#define LAIGE_EACH_37_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_36_(__VA_ARGS__))
#define LAIGE_EACH_38_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_37_(__VA_ARGS__))
#define LAIGE_EACH_39_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_38_(__VA_ARGS__))
#define LAIGE_EACH_40_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_39_(__VA_ARGS__))
#define LAIGE_EACH_41_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_40_(__VA_ARGS__))
#define LAIGE_EACH_42_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_41_(__VA_ARGS__))
#define LAIGE_EACH_43_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_42_(__VA_ARGS__))
#define LAIGE_EACH_44_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_43_(__VA_ARGS__))
#define LAIGE_EACH_45_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_44_(__VA_ARGS__))
#define LAIGE_EACH_46_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_45_(__VA_ARGS__))
#define LAIGE_EACH_47_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_46_(__VA_ARGS__))
#define LAIGE_EACH_48_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_47_(__VA_ARGS__))
#define LAIGE_EACH_49_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_48_(__VA_ARGS__))
#define LAIGE_EACH_50_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_49_(__VA_ARGS__))
#define LAIGE_EACH_51_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_50_(__VA_ARGS__))
#define LAIGE_EACH_52_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_51_(__VA_ARGS__))
#define LAIGE_EACH_53_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_52_(__VA_ARGS__))
#define LAIGE_EACH_54_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_53_(__VA_ARGS__))
#define LAIGE_EACH_55_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_54_(__VA_ARGS__))
#define LAIGE_EACH_56_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_55_(__VA_ARGS__))
#define LAIGE_EACH_57_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_56_(__VA_ARGS__))
#define LAIGE_EACH_58_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_57_(__VA_ARGS__))
#define LAIGE_EACH_59_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_58_(__VA_ARGS__))
#define LAIGE_EACH_60_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_59_(__VA_ARGS__))
#define LAIGE_EACH_61_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_60_(__VA_ARGS__))
#define LAIGE_EACH_62_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_61_(__VA_ARGS__))
#define LAIGE_EACH_63_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_62_(__VA_ARGS__))
#define LAIGE_EACH_64_(m, ...) LAIGE_MEMBER_(m) LAIGE_EXPAND_(LAIGE_EACH_63_(__VA_ARGS__))

#endif
