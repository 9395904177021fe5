#include "tools/cli/output_file.hpp"

#include <csignal>
#include <filesystem>

#include <fmt/format.h>
#include <lazy_array/io.hpp>

#include "lib/io/replacement.hpp"
#include "lib/io/save.hpp"
#include "tools/cli/inputs.hpp"

namespace lazy::cli {
namespace {

void remove_partial_file_and_end(int number) {
    detail::remove_partial_file();
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void leave_no_partial_file() {
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU}) {
        // What `nohup` or a shell has asked to be ignored stays so.
        struct sigaction inherited {};
        sigaction(number, nullptr, &inherited);
        if (inherited.sa_handler != SIG_IGN) std::signal(number, remove_partial_file_and_end);
    }
    // A write past `ulimit -f` then fails as one to a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

output_file::output_file(const std::string& name) : path_(name) {
    if (const auto named = find_member_path(name)) {
        path_ = named->archive;
        member_ = named->member;
        return;
    }
    if (name.ends_with(".npy") || name.ends_with(".npz") || detail::is_stream(name)) return;
    const std::string ending = std::filesystem::path(name).extension();
    if (ending.empty()) return;
    throw value_error(
        fmt::format("-o \"{}\": cannot write the format {}; name FILE.npy, FILE.npz or FILE.npz:MEMBER, or leave out "
                    "-o and give --full for text",
                    name, ending));
}

void output_file::save(const std::vector<value>& results) const {
    const bool takes_several = !member_ && path_.ends_with(".npz");
    if (!takes_several && results.size() > 1) {
        throw value_error(fmt::format("{} results need an .npz file, not {}", results.size(),
                                      member_ ? "one member of it" : '"' + path_ + '"'));
    }
    leave_no_partial_file();
    if (member_) return detail::save_member(path_, *member_, to_array(results.front()));
    if (!takes_several) return lazy::save(path_, to_array(results.front()));
    named_arrays arrays;
    for (const value& result : results) arrays.emplace_back(fmt::format("arr_{}", arrays.size()), to_array(result));
    savez(path_, arrays);
}

}  // namespace lazy::cli
