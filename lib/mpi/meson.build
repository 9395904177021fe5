# MPI's C interface is all that is needed. Without a pkg-config file, meson asks the compiler wrapper.
wants_mpi = get_option('mpi').disable_auto_if(meson.is_subproject())
mpi = dependency('mpi-c', 'ompi-c', 'mpich', required: wants_mpi.disabled() ? wants_mpi : false)
if not mpi.found()
  mpi = dependency(
    'mpi',
    language: 'cpp',
    required: wants_mpi,
    not_found_message: 'For <lazy_array/mpi.hpp>, install libopenmpi-dev and openmpi-bin',
  )
endif
if not mpi.found()
  subdir_done()
endif

lazy_array_mpi_library = library(
  'lazy_array_mpi',
  files(
    'agreement.cpp',
    'communicator.cpp',
    'elementwise.cpp',
    'exchange.cpp',
    'files.cpp',
    'halo.cpp',
    'histogram.cpp',
    'movement.cpp',
    'partials.cpp',
    'partition.cpp',
    'reductions.cpp',
    'scan.cpp',
  ),
  include_directories: private_include,
  cpp_args: internal_flag,
  dependencies: [lazy_array, mpi.as_system()],
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

lazy_array_mpi = declare_dependency(link_with: lazy_array_mpi_library, dependencies: [lazy_array, mpi.as_system()])
