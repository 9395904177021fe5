#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {

/// Runs `action`, and puts the operation and the file, or its member, in front of any complaint about them.
template <class Action>
auto naming_file(std::string_view operation, const std::string& path, std::string_view member, Action action) {
    const auto message = [&](std::string_view cause) {
        if (member.empty()) return fmt::format("{}: \"{}\": {}", operation, path.c_str(), cause);
        return fmt::format("{}: \"{}\", array \"{}\": {}", operation, path.c_str(), member, cause);
    };
    try {
        if (path.find('\0') != std::string::npos) throw io_error("the path goes on after a null character");
        return action();
    } catch (const io_error& failure) {
        throw io_error(message(failure.what()));
    } catch (const type_error& failure) {
        throw type_error(message(failure.what()));
    } catch (const value_error& failure) {
        throw value_error(message(failure.what()));
    } catch (const std::system_error& failure) {
        throw io_error(message(failure.code().message()));
    }
}

}  // namespace lazy::detail
