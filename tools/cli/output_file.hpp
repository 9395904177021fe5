#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/expression/value.hpp"

namespace lazy::cli {

using language::value;

/// What `-o` names: an .npy file, an .npz file, or one member of an .npz file.
class output_file {
public:
    /// Throws `value_error` if the name promises another format.
    explicit output_file(const std::string& name);

    void save(const std::vector<value>& results) const;

private:
    std::string path_;
    std::optional<std::string> member_;
};

}  // namespace lazy::cli
