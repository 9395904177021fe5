#pragma once

namespace lazy::detail {

/// Lives while a thread waits for a compile. Once waits have followed each other for a second, a terminal shows one
/// line about them, which is wiped when the last ends.
class compile_progress {
public:
    compile_progress();
    compile_progress(const compile_progress&) = delete;
    compile_progress& operator=(const compile_progress&) = delete;
    ~compile_progress();

    /// Call it now and then.
    void show() const;

private:
    bool has_terminal_;
};

}  // namespace lazy::detail
