library_sources = files(
  'cache/directory.cpp',
  'cache/entry.cpp',
  'cache/maintenance.cpp',
  'cache/settings.cpp',
  'cache/store.cpp',
  'core/file.cpp',
  'core/log.cpp',
)

# Calls inside the library bind directly, which the warm path depends on.
compiler = meson.get_compiler('cpp')
lazy_array_library = library(
  'lazy_array',
  library_sources + codegen_sources,
  include_directories: [public_include, private_include],
  cpp_args: ['-DLAZY_ARRAY_VERSION="@0@"'.format(meson.project_version())]
  + compiler.get_supported_arguments('-fno-semantic-interposition', '-ffp-contract=off'),
  link_args: compiler.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  gnu_symbol_visibility: 'default',
  dependencies: [opencl, fmt, threads, xxhash, libzip],
  version: meson.project_version(),
  install: true,
)

lazy_array = declare_dependency(
  link_with: lazy_array_library,
  include_directories: public_include,
  dependencies: [fmt],
)
