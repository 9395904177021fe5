// libzip's own file source writes through a second temporary file, with permissions of its choosing, and reads at a
// file position that forked processes would share. This one uses our open files, and keeps its positions to itself.
#include "lib/io/zip_archive.hpp"

#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

struct zip_failure : zip_error_t {
    zip_failure() : zip_error_t() { zip_error_init(this); }
    zip_failure(const zip_failure&) = delete;
    zip_failure& operator=(const zip_failure&) = delete;
    ~zip_failure() { zip_error_fini(this); }
};

struct cursor {
    zip_int64_t seek(void* arguments, zip_uint64_t length, zip_failure& failure) {
        const zip_int64_t target = zip_source_seek_compute_offset(position, size, arguments, length, &failure);
        if (target < 0) return -1;
        position = static_cast<zip_uint64_t>(target);
        return 0;
    }

    int descriptor = -1;
    zip_uint64_t size = 0;
    zip_uint64_t position = 0;
};

class file_source {
public:
    file_source(const file* input, const file* output) {
        if (input != nullptr) input_ = {input->descriptor(), static_cast<zip_uint64_t>(input->status().st_size)};
        if (output != nullptr) output_ = {output->descriptor()};
    }

    static zip_int64_t callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        if (command != ZIP_SOURCE_FREE) return static_cast<file_source*>(self)->obey(command, data, length);
        delete static_cast<file_source*>(self);
        return 0;
    }

private:
    zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t length) {
        switch (command) {
            case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
            case ZIP_SOURCE_ERROR: return zip_error_to_data(&failure_, data, length);
            case ZIP_SOURCE_STAT: return describe(*static_cast<zip_stat_t*>(data));
            case ZIP_SOURCE_OPEN: input_.position = 0; return 0;
            case ZIP_SOURCE_READ: return read(data, length);
            case ZIP_SOURCE_SEEK: return input_.seek(data, length, failure_);
            case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(input_.position);
            case ZIP_SOURCE_WRITE: return write(static_cast<const char*>(data), length);
            case ZIP_SOURCE_SEEK_WRITE: return output_.seek(data, length, failure_);
            case ZIP_SOURCE_TELL_WRITE: return static_cast<zip_int64_t>(output_.position);
            // Closing, committing and rolling back are for the files' owners.
            default: return 0;
        }
    }

    zip_int64_t describe(zip_stat_t& status) const {
        zip_stat_init(&status);
        status.size = input_.size;
        status.valid = ZIP_STAT_SIZE;
        return sizeof status;
    }

    zip_int64_t read(void* data, zip_uint64_t length) {
        if (input_.position >= input_.size) return 0;
        const ssize_t count =
            TEMP_FAILURE_RETRY(pread(input_.descriptor, data, length, static_cast<off_t>(input_.position)));
        if (count < 0) return fail(ZIP_ER_READ);
        input_.position += static_cast<zip_uint64_t>(count);
        return count;
    }

    zip_int64_t write(const char* data, zip_uint64_t length) {
        for (zip_uint64_t done = 0; done < length;) {
            const ssize_t count = TEMP_FAILURE_RETRY(
                pwrite(output_.descriptor, data + done, length - done, static_cast<off_t>(output_.position + done)));
            if (count < 0) return fail(ZIP_ER_WRITE);
            done += static_cast<zip_uint64_t>(count);
        }
        output_.position += length;
        output_.size = std::max(output_.size, output_.position);
        return static_cast<zip_int64_t>(length);
    }

    zip_int64_t fail(int code) {
        zip_error_set(&failure_, code, errno);
        return -1;
    }

    cursor input_;
    cursor output_;
    zip_failure failure_;
};

}  // namespace

void discard_archive::operator()(zip* archive) const noexcept { zip_discard(archive); }

zip_archive open_zip(const file* input, const file* output) {
    zip_failure failure;
    auto state = std::make_unique<file_source>(input, output);
    zip_source_t* const source = zip_source_function_create(file_source::callback, state.get(), &failure);
    if (source == nullptr) throw io_error(zip_error_strerror(&failure));
    [[maybe_unused]] const file_source* owned_by_source = state.release();

    const int flags = output == nullptr ? ZIP_RDONLY : input == nullptr ? ZIP_TRUNCATE : 0;
    zip_archive archive(zip_open_from_source(source, flags, &failure));
    if (archive) return archive;
    zip_source_free(source);
    if (zip_error_code_zip(&failure) == ZIP_ER_NOZIP) throw io_error("it is not an .npz file, or it is truncated");
    throw io_error(zip_error_strerror(&failure));
}

}  // namespace lazy::detail
