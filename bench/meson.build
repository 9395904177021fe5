executable(
  'lazy_array_bench',
  files('main.cpp', 'sweep.cpp', 'workload.cpp', 'workloads.cpp'),
  include_directories: private_include,
  cpp_args: compiler.get_supported_arguments('-ffp-contract=off'),
  dependencies: [lazy_array, cli11],
)

executable('first_result', 'first_result.cpp', dependencies: lazy_array)
