mpi_programs = []
if mpi.found()
  mpi_programs += mpi_heat_sample
  mpi_programs += executable(
    'lazy_array_mpi_tests',
    files('algorithms_test.cpp', 'failures_test.cpp', 'main.cpp', 'movement_test.cpp'),
    include_directories: private_include,
    cpp_args: compiler.get_supported_arguments('-ffp-contract=off'),
    dependencies: [lazy_array_mpi, doctest],
  )
endif

# Without MPI it reports a skip.
test(
  'mpi',
  python,
  args: files('../scripts/mpi_test.py'),
  env: script_environment,
  depends: [lazy_array_command] + mpi_programs,
  suite: 'scripts',
  timeout: 1200,
  # Started last, it would run alone.
  priority: 1,
)
