// Work that the library keeps out of the application's process.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>

#include <lazy_array/prewarm.hpp>
#include <lazy_array/settings.hpp>

#include "lib/profile/whole_run.hpp"
#include "tools/helper/commands.hpp"

namespace {

/// The environment is the application's, whose settings are not meant for this program.
void drop_settings() {
    setenv("LAZY_ARRAY_TRUST_DRIVER", "1", 1);
    unsetenv("LAZY_ARRAY_SCHEDULE");
    unsetenv("LAZY_ARRAY_HOST");
    lazy::set_host(lazy::host_use::never);
    lazy::set_record("");
    lazy::detail::discard_profile_of_run();
    lazy::set_strict(false);
    lazy::set_cache_dir("");
    lazy::set_read_only_cache_dirs({});
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace

int main(int count, char** arguments) {
    const std::string_view command = count == 3 ? arguments[1] : "";
    if (command != "check" && command != "compile") {
        std::fputs("lazy_array runs this program by itself, to check drivers and to compile kernels\n", stderr);
        return 2;
    }
    drop_settings();
    command == "check" ? lazy::helper::check(arguments[2]) : lazy::helper::compile();
}
