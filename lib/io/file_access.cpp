#include "lib/io/file_access.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string_view>

namespace lazy::detail {
namespace {

constexpr const char* access_list = "system.posix_acl_access";

/// What one of the calls that read extended attributes gives, or nothing if it fails.
template <class Call>
std::optional<std::string> text_from(const Call& call) {
    std::string text(XATTR_SIZE_MAX, '\0');
    const ssize_t size = call(text.data(), text.size());
    if (size < 0) return std::nullopt;
    text.resize(static_cast<std::size_t>(size));
    return text;
}

/// These vouch for a file's contents, and the system drops or renews them at a write.
bool describes_contents(std::string_view name) {
    return name == "security.capability" || name == "security.ima" || name == "security.evm";
}

bool copy_attribute(const std::string& model, int fresh, const char* name) {
    const auto wanted = text_from([&](char* to, std::size_t size) { return getxattr(model.c_str(), name, to, size); });
    if (!wanted) return false;
    // Setting a security label takes a privilege, even if the file has that label already.
    const auto present = text_from([&](char* to, std::size_t size) { return fgetxattr(fresh, name, to, size); });
    return present == wanted || fsetxattr(fresh, name, wanted->data(), wanted->size(), 0) == 0;
}

bool copy_attributes(const std::string& model, int fresh) {
    const auto names = text_from([&](char* to, std::size_t size) { return listxattr(model.c_str(), to, size); });
    if (!names) return errno == ENOTSUP;
    // A list inherited from the folder would take effect with the mode.
    if (fgetxattr(fresh, access_list, nullptr, 0) > 0 && fremovexattr(fresh, access_list) != 0) return false;
    for (std::size_t start = 0; start < names->size(); start = names->find('\0', start) + 1) {
        const char* const name = names->c_str() + start;
        if (!describes_contents(name) && !copy_attribute(model, fresh, name)) return false;
    }
    return true;
}

}  // namespace

bool copy_access(const std::string& model, const file& fresh) {
    struct stat wanted {};
    check_system_call(stat(model.c_str(), &wanted));
    const struct stat before = fresh.status();
    const bool has_owners = before.st_uid == wanted.st_uid && before.st_gid == wanted.st_gid;
    if (!has_owners && fchown(fresh.descriptor(), wanted.st_uid, wanted.st_gid) != 0) return false;
    if (!copy_attributes(model, fresh.descriptor())) return false;
    // An access list has set the mode already, and setting it again would rewrite one of NFS's.
    const mode_t mode = wanted.st_mode & ACCESSPERMS;
    return (fresh.status().st_mode & ACCESSPERMS) == mode || fchmod(fresh.descriptor(), mode) == 0;
}

}  // namespace lazy::detail
