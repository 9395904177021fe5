// The functions of <lazy_array/lazy_array.h>.
#include <lazy_array/lazy_array.h>

#include <fmt/format.h>

#include <lazy_array/creation.hpp>
#include <lazy_array/device.hpp>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/io.hpp>
#include <lazy_array/print.hpp>

#include "lib/c/failures.hpp"
#include "lib/core/extents.hpp"
#include "lib/expression/interpreter.hpp"
#include "lib/expression/names.hpp"
#include "lib/expression/subscripts.hpp"
#include "lib/registry/registry.hpp"

struct lazy_value {
    lazy::registry::value content;
};

static_assert(LAZY_MAX_RANK == lazy::max_rank);

namespace {

using namespace lazy;
using registry::to_array, registry::value;

thread_local std::string last_message;
thread_local std::string last_text;

/// An argument that no C function can take. `guarded` puts the function's name in front.
class misuse : public value_error {
public:
    using value_error::value_error;
};

template <class Work>
lazy_status guarded(const char* function, const Work& work) noexcept {
    try {
        try {
            work();
        } catch (const misuse& thrown) {
            throw value_error(fmt::format("{}: {}", function, thrown.what()));
        }
        return LAZY_OK;
    } catch (...) {
        const auto [status, message] = detail::current_failure();
        try {
            last_message = message;
        } catch (const std::bad_alloc&) {
            last_message.clear();
        }
        return status;
    }
}

template <class T>
T* given(T* pointer, std::string_view what) {
    if (pointer == nullptr) throw misuse(fmt::format("{} is NULL", what));
    return pointer;
}

template <class T>
std::span<T> given(T* first, std::int64_t count, std::string_view what) {
    if (count < 0) throw misuse(fmt::format("the length of {} is negative", what));
    return {count > 0 ? given(first, what) : first, static_cast<std::size_t>(count)};
}

const value& content_of(const lazy_value* argument) { return given(argument, "a value")->content; }

std::vector<value> contents_of(lazy_value* const* values, std::size_t count) {
    std::vector<value> contents;
    for (const lazy_value* each : given(values, static_cast<std::int64_t>(count), "the list of values")) {
        if (each == nullptr) throw misuse(fmt::format("the value at position {} is NULL", contents.size()));
        contents.push_back(each->content);
    }
    return contents;
}

/// `result` is written last, since it may be the place of an argument.
template <class Make>
lazy_status hand_out(const char* function, lazy_value** result, const Make& make) noexcept {
    const lazy_status status = guarded(function, [&] {
        given(result, "the place for the result");
        *result = new lazy_value{make()};
    });
    if (status != LAZY_OK && result != nullptr) *result = nullptr;
    return status;
}

template <class Make>
lazy_value* made(const char* function, const Make& make) noexcept {
    lazy_value* result = nullptr;
    hand_out(function, &result, make);
    return result;
}

template <class Make>
lazy_status lend_text(const char* function, const char** text, const Make& make) noexcept {
    return guarded(function, [&] {
        *given(text, "the place for the text") = nullptr;
        *text = (last_text = make()).c_str();
    });
}

}  // namespace

const char* lazy_message() { return last_message.c_str(); }

const char* lazy_version() { return LAZY_ARRAY_VERSION; }

const char* lazy_function_name(size_t position) {
    const char* name = nullptr;
    guarded(__func__, [&] {
        static const auto* const names = [] {
            auto* const all = new std::vector<std::string>;
            for (const registry::function& each : registry::functions())
                all->insert(all->end(), each.names.begin(), each.names.end());
            return all;
        }();
        if (position < names->size()) name = (*names)[position].c_str();
    });
    return name;
}

lazy_value* lazy_bool(int truth) {
    return made(__func__, [&] { return truth != 0; });
}
lazy_value* lazy_integer(int64_t number) {
    return made(__func__, [&] { return registry::wide_integer{number}; });
}
lazy_value* lazy_real(double number) {
    return made(__func__, [&] { return number; });
}
lazy_value* lazy_string(const char* text) {
    return made(__func__, [&] { return std::string(given(text, "the string")); });
}
lazy_value* lazy_none() {
    return made(__func__, [] { return none; });
}

lazy_value* lazy_list(lazy_value* const* items, size_t count) {
    return made(__func__, [&] {
        value list = registry::make_sequence(contents_of(items, count), true);
        // A list may hold another many times over, and so stand for far more than was given.
        constexpr std::size_t most_items = 1 << 26;
        if (list.as<registry::sequence>()->depth <= max_rank && list.as<registry::sequence>()->weight <= most_items)
            return list;
        throw misuse(fmt::format("a list may be {} deep and hold {} items; use lazy_from_host", max_rank, most_items));
    });
}

void lazy_free(lazy_value* value) { delete value; }

lazy_status lazy_from_host(const void* elements, const char* dtype, int ndim, const int64_t* shape,
                           lazy_value** result) {
    return hand_out(__func__, result, [&] {
        const auto type = lazy::dtype::from_name(given(dtype, "the type"));
        if (ndim > max_rank)
            throw shape_error(fmt::format("lazy_from_host: an array has at most {} axes, not {}", max_rank, ndim));
        const lazy::shape extents = given(shape, ndim, "the shape");
        detail::check_shape("lazy_from_host", extents, type.itemsize());
        const std::int64_t bytes = extents.elements() * static_cast<std::int64_t>(type.itemsize());
        return from_bytes(given(static_cast<const std::byte*>(elements), bytes, "the memory"), type, extents);
    });
}

lazy_status lazy_to_host(const lazy_value* array, const char* dtype, void* elements, size_t bytes) {
    return guarded(__func__, [&] {
        const any_array converted =
            to_array(content_of(array)).astype(lazy::dtype::from_name(given(dtype, "the type")));
        if (std::cmp_not_equal(bytes, converted.nbytes())) {
            throw shape_error(fmt::format("lazy_to_host: shape {} of {} takes {} bytes, not {}", converted.shape(),
                                          dtype, converted.nbytes(), bytes));
        }
        detail::read_bytes(converted, given(static_cast<std::byte*>(elements), converted.nbytes(), "the memory"));
    });
}

lazy_status lazy_load(const char* path, const char* member, lazy_value** result) {
    return hand_out(__func__, result, [&] {
        return member != nullptr ? load(given(path, "the path"), member) : load(given(path, "the path"));
    });
}

lazy_status lazy_save(const char* path, const lazy_value* array) {
    return guarded(__func__, [&] { save(given(path, "the path"), to_array(content_of(array))); });
}

lazy_status lazy_call(const char* name, lazy_value* const* arguments, const char* const* keywords, size_t count,
                      lazy_value** result) {
    return hand_out(__func__, result, [&] {
        std::vector<value> contents = contents_of(arguments, count);
        std::vector<std::string> named;
        for (const char* each : std::span(keywords, keywords != nullptr ? count : 0)) {
            if (each == nullptr && !named.empty()) throw misuse("an argument by position follows one with a keyword");
            if (each != nullptr) named.emplace_back(each);
        }
        return registry::call(given(name, "the function's name"), std::move(contents), named);
    });
}

lazy_status lazy_expression(const char* text, const char* const* names, lazy_value* const* values, size_t count,
                            lazy_value** result) {
    return hand_out(__func__, result, [&] {
        language::variables known;
        for (std::size_t i = 0; value & each : contents_of(values, count))
            known.insert_or_assign(given(given(names, "the list of names")[i++], "a name"), std::move(each));
        return language::interpret(language::parse_expression(given(text, "the expression")), std::move(known),
                                   "give a value for {}");
    });
}

lazy_status lazy_length(const lazy_value* value, int64_t* length) {
    return guarded(__func__, [&] {
        *given(length, "the place for the length") =
            registry::to_integer(language::call_function("len", {content_of(value)}, {}).value());
    });
}

lazy_status lazy_item(const lazy_value* value, int64_t position, lazy_value** result) {
    return hand_out(__func__, result,
                    [&] { return language::subscript(content_of(value), registry::wide_integer{position}); });
}

lazy_status lazy_set(lazy_value* array, const int64_t* positions, int count, const lazy_value* value) {
    return guarded(__func__, [&] {
        language::assign(given(array, "the array")->content, given(positions, count, "the list of positions"),
                         content_of(value));
    });
}

lazy_status lazy_shape(const lazy_value* array, int* ndim, int64_t* shape) {
    return guarded(__func__, [&] {
        const lazy::shape extents = to_array(content_of(array)).shape();
        given(shape, "the place for the shape");
        *given(ndim, "the place for the number of axes") = static_cast<int>(extents.size());
        std::ranges::copy(extents, shape);
    });
}

lazy_status lazy_dtype(const lazy_value* array, const char** name) {
    return lend_text(__func__, name, [&] { return to_array(content_of(array)).dtype().name(); });
}

lazy_status lazy_text(const lazy_value* array, const char** text) {
    return lend_text(__func__, text, [&] { return to_string(to_array(content_of(array))); });
}

lazy_status lazy_eval(lazy_value* const* arrays, size_t count) {
    return guarded(__func__,
                   [&] { eval(registry::to_arrays(registry::make_sequence(contents_of(arrays, count), true))); });
}

lazy_status lazy_synchronize() { return guarded(__func__, synchronize); }

lazy_status lazy_set_device(const char* selector) {
    return guarded(__func__, [&] { set_device(given(selector, "the selector")); });
}
