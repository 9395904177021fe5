executable(
  'lazy_array_bench',
  files('main.cpp', 'sweep.cpp', 'workload.cpp', 'workloads.cpp'),
  include_directories: private_include,
  cpp_args: compiler.get_supported_arguments('-ffp-contract=off'),
  dependencies: [lazy_array, cli11],
)

executable('first_result', 'first_result.cpp', dependencies: lazy_array)

if has_vkfft and optional_libraries['openblas'].found()
  executable(
    'linalg_bench',
    'linalg/main.cpp',
    include_directories: private_include,
    link_with: static_library(
      'direct_vkfft',
      'linalg/direct_vkfft.cpp',
      include_directories: private_include,
      override_options: ['optimization=0'],
      dependencies: opencl,
    ),
    dependencies: [lazy_array, opencl, optional_libraries['openblas']],
  )
endif

eigen = dependency('eigen3', required: false, include_type: 'system')
if eigen.found()
  executable(
    'overhead',
    'overhead.cpp',
    include_directories: private_include,
    # GCC 12 warns of its own AVX-512 headers.
    cpp_args: compiler.get_supported_arguments('-march=native', '-Wno-maybe-uninitialized') + ['-DEIGEN_NO_DEBUG'],
    dependencies: [lazy_array, opencl, eigen, dependency('dl')],
    override_options: ['optimization=3'],
    export_dynamic: true,
  )
endif
