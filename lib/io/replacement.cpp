#include "lib/io/replacement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "lib/core/file.hpp"

namespace lazy::detail {
namespace {

namespace fs = std::filesystem;

/// Follows links by hand, because the last one may point to a file that does not exist yet.
fs::path final_target(fs::path path) {
    constexpr int max_links = 40;
    std::error_code ignored;
    for (int links = 0; fs::is_symlink(path, ignored); ++links) {
        if (links == max_links) throw std::system_error(std::make_error_code(std::errc::too_many_symbolic_link_levels));
        path = path.parent_path() / fs::read_symlink(path);
    }
    return path;
}

}  // namespace

bool is_stream(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

void replace_file(const std::string& path, const std::function<void(const std::string&)>& write) {
    const fs::path target = final_target(path);
    struct stat old {};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    // A rename would get round a read-only file.
    if (exists) check_system_call(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));

    const std::string temporary = target.parent_path() / (".lazy_array_" + unique_token() + ".partial");
    const file reserved(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
    try {
        write(temporary);
        const file written(open(temporary.c_str(), O_RDONLY | O_CLOEXEC));
        if (exists) {
            // Only root can give a file away; anyone else keeps the group where that is allowed.
            [[maybe_unused]] const int ignored =
                fchown(written.descriptor(), geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
            fchmod(written.descriptor(), old.st_mode & 0777);
        }
        check_system_call(fsync(written.descriptor()));
        check_system_call(std::rename(temporary.c_str(), target.c_str()));
    } catch (...) {
        unlink(temporary.c_str());
        throw;
    }
}

}  // namespace lazy::detail
