project('fmt', 'cpp', version: '11.0.2', default_options: ['cpp_std=c++20', 'werror=false', 'warning_level=0'])

# The public headers of lazy_array include fmt's, so it is installed too.
headers = include_directories('include', is_system: true)
fmt = library('fmt', 'src/format.cc', include_directories: headers, version: meson.project_version(), install: true)
install_subdir('include/fmt', install_dir: get_option('includedir'))
import('pkgconfig').generate(fmt)

meson.override_dependency('fmt', declare_dependency(link_with: fmt, include_directories: headers))
