cli11 = compiler.has_header('CLI/CLI.hpp') ? declare_dependency() : dependency('CLI11')

lazy_array_command = executable(
  'lazy-array',
  files(
    'cache_commands.cpp',
    'devices_command.cpp',
    'expression_commands.cpp',
    'inputs.cpp',
    'main.cpp',
    'output_file.cpp',
    'prewarm_command.cpp',
    'prewarm_jobs.cpp',
  ),
  include_directories: private_include,
  cpp_args: internal_flag,
  dependencies: [lazy_array, cli11, json],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir') + ':' + get_option('prefix') / get_option('libdir'),
)
