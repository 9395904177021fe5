#include "lib/cache/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <tuple>

namespace lazy::detail {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr mode_t readable_by_others = S_IRGRP | S_IROTH;
// O_NONBLOCK keeps a pipe under an entry's name from stalling the open.
constexpr int read_flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;

std::int64_t modified(const struct stat& status) {
    constexpr std::int64_t latest = INT64_MAX / second - 1;
    return std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, latest) * second + status.st_mtim.tv_nsec;
}

/// Many systems give each user a group of their own and make new directories writable by it.
bool is_personal_group(gid_t id, uid_t owner) {
    std::array<char, 4096> user_text{};
    std::array<char, 4096> group_text{};
    passwd user{};
    group members{};
    passwd* found_user = nullptr;
    group* found_group = nullptr;
    getpwuid_r(owner, &user, user_text.data(), user_text.size(), &found_user);
    getgrgid_r(id, &members, group_text.data(), group_text.size(), &found_group);
    // Container platforms put arbitrary users in group 0.
    return id != 0 && found_user != nullptr && found_group != nullptr && user.pw_gid == id &&
           std::string_view(user.pw_name) == members.gr_name && members.gr_mem[0] == nullptr;
}

std::string_view distrust_of(const file& opened, const struct stat& status) {
    if (status.st_uid != geteuid() && status.st_uid != 0) return "it belongs to another user";
    if ((status.st_mode & S_IWOTH) != 0) return "other users can write to it (chmod go-w)";
    if ((status.st_mode & S_IWGRP) == 0) return {};
    // With an access list, the group bits stand for everyone on the list.
    const bool has_access_list = fgetxattr(opened.descriptor(), "system.posix_acl_access", nullptr, 0) > 0;
    if (!has_access_list && is_personal_group(status.st_gid, status.st_uid)) return {};
    return "its group can write to it (chmod go-w)";
}

void refuse_if(std::string_view reason) {
    if (!reason.empty()) throw std::runtime_error(std::string(reason));
}

}  // namespace

std::int64_t cache_clock() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

cache_directory::cache_directory(const std::string& path)
    : handle_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

cache_directory cache_directory::create(const std::string& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string prefix = path.substr(0, end);
        if (access(prefix.c_str(), F_OK) != 0 && mkdir(prefix.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
            check_system_call(-1);
        }
    }
    return cache_directory(path);
}

std::string_view cache_directory::distrust() const { return distrust_of(handle_, handle_.status()); }

void cache_directory::require_trust() const { refuse_if(distrust()); }

std::string cache_directory::read(const std::string& name, bool is_use) const {
    const file opened(openat(handle_.descriptor(), name.c_str(), read_flags));
    const struct stat status = opened.status();
    if (!S_ISREG(status.st_mode)) refuse_if("it is not a regular file");
    if (status.st_size > max_entry_bytes) refuse_if("it is too large");
    refuse_if(distrust_of(opened, status));

    std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
    bytes.resize(opened.read(std::as_writable_bytes(std::span(bytes))));
    // Access times are often turned off, so the modification time records a use, to the minute.
    if (is_use && cache_clock() - modified(status) > 60 * second) futimens(opened.descriptor(), nullptr);
    return bytes;
}

void cache_directory::write(const std::string& name, std::string_view bytes) const {
    const int folder = handle_.descriptor();
    const std::string temporary = temporary_name(name);
    const file opened(openat(folder, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    try {
        // No fsync: an entry that a power cut tears fails its checksum.
        opened.write(std::as_bytes(std::span(bytes)));
        if (kind_of_cache_file(name) == cache_file_kind::entry) {
            fchmod(opened.descriptor(), S_IRUSR | S_IWUSR | (handle_.status().st_mode & readable_by_others));
        }
        // The temporary file is gone if someone has just cleared the cache.
        if (renameat(folder, temporary.c_str(), folder, name.c_str()) != 0 && errno != ENOENT) check_system_call(-1);
    } catch (...) {
        unlinkat(folder, temporary.c_str(), 0);
        throw;
    }
}

bool cache_directory::remove(const std::string& name) const {
    if (unlinkat(handle_.descriptor(), name.c_str(), 0) == 0) return true;
    if (errno != ENOENT) check_system_call(-1);
    return false;
}

std::vector<cache_file> cache_directory::files() const {
    const int descriptor = openat(handle_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    check_system_call(descriptor);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(descriptor), closedir);
    if (!listing) {
        close(descriptor);
        throw std::runtime_error("it cannot be listed");
    }

    std::vector<cache_file> found;
    while (const dirent* item = readdir(listing.get())) {
        const cache_file_kind kind = kind_of_cache_file(item->d_name);
        struct stat status {};
        if (kind == cache_file_kind::foreign || fstatat(descriptor, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        if (S_ISREG(status.st_mode)) found.push_back({item->d_name, kind, status.st_size, modified(status)});
    }
    std::sort(found.begin(), found.end(), [](const cache_file& a, const cache_file& b) {
        return std::tie(a.last_used, a.name) < std::tie(b.last_used, b.name);
    });
    return found;
}

void cache_directory::share() const {
    require_trust();
    for (const cache_file& item : files()) {
        if (item.kind != cache_file_kind::entry) continue;
        const file opened(openat(handle_.descriptor(), item.name.c_str(), read_flags | O_NOFOLLOW));
        // Tightening the mode of a file that others could write would vouch for what they wrote.
        if (!distrust_of(opened, opened.status()).empty()) continue;
        check_system_call(fchmod(opened.descriptor(), S_IRUSR | S_IWUSR | readable_by_others));
    }
    check_system_call(fchmod(handle_.descriptor(), S_IRWXU | readable_by_others | S_IXGRP | S_IXOTH));
}

}  // namespace lazy::detail
