// The commands of the Tcl package: one for each function of the registry, and a few of its own.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include <lazy_array/lazy_array.hpp>

#include "lib/c/failures.hpp"
#include "lib/expression/interpreter.hpp"
#include "lib/expression/subscripts.hpp"
#include "lib/registry/registry.hpp"
#include "tcl/values.hpp"

namespace lazy::tcl {
namespace {

using word_list = std::span<Tcl_Obj* const>;

/// Gives the interpreter a command's result, or its failure with the error code `LAZY_ARRAY` and the kind.
template <class Work>
int run(Tcl_Interp* interpreter, const Work& work) noexcept {
    try {
        Tcl_SetObjResult(interpreter, work().get());
        return TCL_OK;
    } catch (...) {
        constexpr const char* kinds[] = {"OK", "SHAPE",  "TYPE",    "INDEX",  "VALUE",
                                         "IO", "DEVICE", "COMPILE", "MEMORY", "INTERNAL"};
        static_assert(std::size(kinds) == LAZY_INTERNAL_ERROR + 1);
        const auto [status, message] = detail::current_failure();
        Tcl_SetObjResult(interpreter, from_text(message).get());
        Tcl_SetErrorCode(interpreter, "LAZY_ARRAY", kinds[status], nullptr);
        return TCL_ERROR;
    }
}

/// The name in a word such as `-axis`. `-inf` is a number.
std::optional<std::string> option_in(Tcl_Obj* word) {
    const char* const text = is_structured(word) ? "" : Tcl_GetString(word);
    const bool is_option = text[0] == '-' && std::isalpha(static_cast<unsigned char>(text[1])) != 0 &&
                           to_value(word).as<std::string>() != nullptr;
    return is_option ? std::optional<std::string>(text + 1) : std::nullopt;
}

reference call_function(const registry::function& called, word_list words) {
    const registry::arguments parameters(called);
    const auto positional = static_cast<std::size_t>(
        std::ranges::find_if(words, [](Tcl_Obj* each) { return option_in(each).has_value(); }) - words.begin());
    std::vector<value> given;
    for (std::size_t i = 0; i < positional; ++i)
        given.push_back(to_value(words[i], parameters.by_position(i, positional)));
    std::vector<std::string> keywords;
    for (words = words.subspan(positional); !words.empty(); words = words.subspan(2)) {
        const std::optional<std::string> name = option_in(words[0]);
        if (!name || words.size() < 2)
            throw type_error(fmt::format("{}: options come last, each as -name value", called.name()));
        given.push_back(to_value(words[1], parameters.by_name(keywords.emplace_back(*name))));
    }
    return from_value(registry::call(called, std::move(given), keywords));
}

any_array array_from(Tcl_Obj* word) { return registry::to_array(to_value(word)); }

shape positions_in(word_list words) {
    shape positions;
    for (Tcl_Obj* each : words) positions.push_back(registry::to_integer(to_value(each)));
    return positions;
}

reference evaluate(Tcl_Interp* interpreter, word_list words) {
    using step = language::instruction::kind;
    const language::expression parsed = language::parse_expression(text_of(words[0]));
    language::variables known;
    std::set<std::string> seen;
    for (const language::instruction& each : parsed.steps) {
        const bool is_new = (each.is == step::name || each.is == step::assign) && seen.insert(each.text).second;
        Tcl_Obj* const found =
            is_new && each.is == step::name ? Tcl_GetVar2Ex(interpreter, each.text.c_str(), nullptr, 0) : nullptr;
        if (found == nullptr) continue;
        const value given = to_value(found);
        known.emplace(each.text, given.as<registry::sequence>() != nullptr ? registry::to_array(given) : given);
    }
    return from_value(language::interpret(parsed, std::move(known), "there is no variable {} here"));
}

reference get_part(Tcl_Interp* /*interpreter*/, word_list words) {
    return from_value(language::subscript(array_from(words[0]), registry::make_tuple(positions_in(words.subspan(1)))));
}

/// As `lset` does, this writes in place if nothing else holds the variable's value.
reference set_part(Tcl_Interp* interpreter, word_list words) {
    const shape positions = positions_in(words.subspan(1, words.size() - 2));
    const value given = to_value(words.back());
    Tcl_Obj* const old = Tcl_ObjGetVar2(interpreter, words[0], nullptr, 0);
    if (old == nullptr) throw value_error(fmt::format("set: there is no variable {}", text_of(words[0])));
    const bool is_own = !Tcl_IsShared(old) && array_in(old) != nullptr;
    value copy = is_own ? value(none) : array_from(old);
    language::assign(is_own ? *array_in(old) : copy, positions, given);
    if (is_own) Tcl_InvalidateStringRep(old);
    if (Tcl_ObjSetVar2(interpreter, words[0], nullptr, (is_own ? reference(old) : from_value(copy)).get(),
                       TCL_LEAVE_ERR_MSG) == nullptr)
        throw value_error(text_of(Tcl_GetObjResult(interpreter)));
    return from_text("");
}

reference sort_by_row(Tcl_Interp* /*interpreter*/, word_list words) {
    const any_array matrix = array_from(words[0]);
    if (matrix.ndim() != 2) throw shape_error(fmt::format("sort_by_row: takes a matrix, not shape {}", matrix.shape()));
    if (words.size() > 2 && option_in(words[2]) != "descending")
        throw value_error("sort_by_row: its one option is -descending");
    const any_array keys = matrix(registry::to_integer(to_value(words[1])));
    return from_value(sort_by_key(keys, matrix, {.axis = 1, .descending = words.size() > 2}).values);
}

reference load_file(Tcl_Interp* /*interpreter*/, word_list words) {
    return from_value(words.size() > 1 ? load(text_of(words[0]), text_of(words[1])) : load(text_of(words[0])));
}

reference save_file(Tcl_Interp* /*interpreter*/, word_list words) {
    save(text_of(words[0]), array_from(words[1]));
    return from_text("");
}

reference queue_arrays(Tcl_Interp* /*interpreter*/, word_list words) {
    std::vector<any_array> arrays;
    std::ranges::transform(words, std::back_inserter(arrays), array_from);
    eval(arrays);
    return from_text("");
}

reference wait_for_device(Tcl_Interp* /*interpreter*/, word_list /*words*/) {
    synchronize();
    return from_text("");
}

reference choose_device(Tcl_Interp* /*interpreter*/, word_list words) {
    set_device(text_of(words[0]));
    return from_text("");
}

reference counters(Tcl_Interp* /*interpreter*/, word_list /*words*/) {
    const statistics now = stats();
    return from_text(fmt::format("kernels_compiled {} kernels_launched {} bytes_in_use {} peak_bytes {}",
                                 now.kernels_compiled, now.kernels_launched, now.bytes_in_use, now.peak_bytes));
}

struct own_command {
    const char* name;
    const char* usage;
    std::size_t least_words, most_words;
    reference (*body)(Tcl_Interp*, word_list);
};

constexpr own_command own_commands[] = {
    {"expr", "expression", 1, 1, evaluate},
    {"get", "array ?position ...?", 1, SIZE_MAX, get_part},
    {"set", "variable ?position ...? value", 2, SIZE_MAX, set_part},
    {"sort_by_row", "matrix row ?-descending?", 2, 3, sort_by_row},
    {"load", "path ?member?", 1, 2, load_file},
    {"save", "path array", 2, 2, save_file},
    {"eval", "?array ...?", 0, SIZE_MAX, queue_arrays},
    {"synchronize", "", 0, 0, wait_for_device},
    {"set_device", "selector", 1, 1, choose_device},
    {"stats", "", 0, 0, counters},
    {"to_list", "array", 1, 1,
     [](Tcl_Interp* /*interpreter*/, word_list words) { return to_lists(array_from(words[0])); }},
    {"text", "array", 1, 1,
     [](Tcl_Interp* /*interpreter*/, word_list words) { return from_text(to_string(array_from(words[0]))); }},
    {"shape", "array", 1, 1,
     [](Tcl_Interp* /*interpreter*/, word_list words) {
         return from_value(registry::make_tuple(array_from(words[0]).shape()));
     }},
    {"dtype", "array", 1, 1,
     [](Tcl_Interp* /*interpreter*/, word_list words) { return from_value(array_from(words[0]).dtype()); }},
};

int run_own(ClientData data, Tcl_Interp* interpreter, int count, Tcl_Obj* const* words) {
    const own_command& command = *static_cast<const own_command*>(data);
    const word_list given(words + 1, count - 1);
    if (given.size() >= command.least_words && given.size() <= command.most_words)
        return run(interpreter, [&] { return command.body(interpreter, given); });
    Tcl_WrongNumArgs(interpreter, 1, words, command.most_words > 0 ? command.usage : nullptr);
    return TCL_ERROR;
}

int run_function(ClientData data, Tcl_Interp* interpreter, int count, Tcl_Obj* const* words) {
    return run(interpreter, [&] {
        return call_function(*static_cast<const registry::function*>(data), word_list(words + 1, count - 1));
    });
}

void add_command(Tcl_Interp* interpreter, std::string name, Tcl_ObjCmdProc* procedure, const void* data) {
    if (const std::size_t dot = name.find('.'); dot != std::string::npos) name.replace(dot, 1, "::");
    name.insert(0, "::lazy::");
    Tcl_CreateObjCommand(interpreter, name.c_str(), procedure, const_cast<void*>(data), nullptr);
    name.resize(name.rfind("::"));
    Tcl_Export(interpreter, Tcl_FindNamespace(interpreter, name.c_str(), nullptr, 0), "*", 0);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Tcl looks for this name
extern "C" DLLEXPORT int Lazyarray_Init(Tcl_Interp* interpreter) {
    if (Tcl_InitStubs(interpreter, "8.6", 0) == nullptr) return TCL_ERROR;
    const int status = run(interpreter, [&] {
        for (const registry::function& each : registry::functions()) {
            for (const std::string_view name : each.names)
                add_command(interpreter, std::string(name), run_function, &each);
        }
        for (const own_command& each : own_commands) add_command(interpreter, each.name, run_own, &each);
        return from_text("");
    });
    return status == TCL_OK ? Tcl_PkgProvide(interpreter, "lazy_array", lazy_version()) : status;
}

}  // namespace lazy::tcl
