#include "lib/io/replacement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <vector>

#include "lib/core/blocked_signals.hpp"
#include "lib/io/file_access.hpp"

namespace lazy::detail {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> latest_partial{nullptr};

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

/// Whether there is a file at `target`. Throws if there is something that a save must not replace.
bool is_occupied(const fs::path& target) {
    struct stat old {};
    if (stat(target.c_str(), &old) != 0) return false;
    if (S_ISDIR(old.st_mode)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    // A rename would get round a read-only file.
    check_system_call(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));
    return true;
}

/// Copies `source` over the contents of `target`. Room is reserved first, so that a full disk changes nothing.
void overwrite(const fs::path& target, const file& source) {
    constexpr std::size_t block_bytes = std::size_t{1} << 20;
    const file old(open(target.c_str(), O_WRONLY | O_CLOEXEC));
    const off_t old_size = old.status().st_size;
    const off_t size = source.status().st_size;
    if (const int failure = size > old_size ? posix_fallocate(old.descriptor(), old_size, size - old_size) : 0) {
        check_system_call(ftruncate(old.descriptor(), old_size));
        throw std::system_error(failure, std::generic_category());
    }
    check_system_call(lseek(source.descriptor(), 0, SEEK_SET));
    std::vector<std::byte> block(block_bytes);
    while (const std::size_t count = source.read(block)) old.write(std::span(block).first(count));
    check_system_call(ftruncate(old.descriptor(), size));
    check_system_call(fsync(old.descriptor()));
}

/// A hidden name beside a target, which is unlinked at the end of the scope.
class partial_name {
public:
    explicit partial_name(const fs::path& target)
        : path_(target.parent_path() / (".lazy_array_" + unique_token() + ".partial")) {
        latest_partial = path_.c_str();
    }
    partial_name(const partial_name&) = delete;
    partial_name& operator=(const partial_name&) = delete;
    ~partial_name() {
        unlink(path_.c_str());
        latest_partial = nullptr;
    }

    const char* path() const { return path_.c_str(); }

private:
    std::string path_;
};

/// The file that a save fills. If it is to replace another, only its owner can open it until then.
class partial_file {
public:
    partial_file(const std::string& path, bool needs_name)
        : target_(final_target(path)), name_(target_), file_(create(needs_name)) {}

    const file& opened() const { return file_; }
    const char* path() const { return name_.path(); }

    void publish() const {
        check_system_call(fsync(file_.descriptor()));
        const blocked_signals indivisible;
        // Only the old file itself has its other names, and an owner or a group that this user cannot give.
        if (is_occupied(target_) && (fs::hard_link_count(target_) > 1 || !copy_access(target_, file_)))
            return overwrite(target_, file_);
        if (!has_name_) {
            const std::string self = std::string(own_descriptors) + std::to_string(file_.descriptor());
            check_system_call(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path(), AT_SYMLINK_FOLLOW));
        }
        check_system_call(std::rename(path(), target_.c_str()));
    }

private:
    static constexpr const char* own_descriptors = "/proc/self/fd/";

    int create(bool needs_name) {
        const mode_t mode = is_occupied(target_) ? 0600 : 0666;
        if (!needs_name && access(own_descriptors, X_OK) == 0) {
            const int unnamed = open((target_.parent_path() / ".").c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
            // NFS, among others, has no files without names.
            if (unnamed >= 0) return unnamed;
        }
        has_name_ = true;
        return open(path(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }

    fs::path target_;
    partial_name name_;
    bool has_name_ = false;
    file file_;
};

}  // namespace

bool is_stream(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

void replace_file(const std::string& path, const std::function<void(const file&)>& write) {
    const partial_file partial(path, false);
    write(partial.opened());
    partial.publish();
}

void replace_file_by_name(const std::string& path, const std::function<void(const std::string&)>& write) {
    const partial_file partial(path, true);
    write(partial.path());
    partial.publish();
}

void remove_partial_file() noexcept {
    if (const char* const path = latest_partial) unlink(path);
}

}  // namespace lazy::detail
