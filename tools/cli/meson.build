cli11 = compiler.has_header('CLI/CLI.hpp') ? declare_dependency() : dependency('CLI11')

# The expression language is a library of its own, for every subcommand that takes text, and for the tests.
expression_library = static_library(
  'expression',
  files(
    'expression/inputs.cpp',
    'expression/interpreter.cpp',
    'expression/mistake.cpp',
    'expression/names.cpp',
    'expression/numbers.cpp',
    'expression/parser.cpp',
    'expression/subscripts.cpp',
    'expression/tokens.cpp',
  ),
  include_directories: private_include,
  cpp_args: internal_flag,
  dependencies: lazy_array,
  build_by_default: false,
)

lazy_array_command = executable(
  'lazy-array',
  files(
    'cache_commands.cpp',
    'devices_command.cpp',
    'expression_commands.cpp',
    'main.cpp',
    'output_file.cpp',
    'prewarm_command.cpp',
    'prewarm_jobs.cpp',
  ),
  include_directories: private_include,
  cpp_args: internal_flag,
  link_with: expression_library,
  dependencies: [lazy_array, cli11, json],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir') + ':' + get_option('prefix') / get_option('libdir'),
)
