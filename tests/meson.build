# One file a line, sorted. Each holds one TEST_SUITE and is one meson test.
suites = [
  'algorithms/exactness_test.cpp',
  'algorithms/fold_sizes_test.cpp',
  'algorithms/histogram_test.cpp',
  'algorithms/order_sizes_test.cpp',
  'algorithms/primitives_test.cpp',
  'algorithms/scan_test.cpp',
  'algorithms/segments_test.cpp',
  'algorithms/selecting_test.cpp',
  'algorithms/skeletons_test.cpp',
  'algorithms/sorting_test.cpp',
  'algorithms/storage_test.cpp',
  'algorithms/types_test.cpp',
  'cache/processes_test.cpp',
  'cache/store_test.cpp',
  'engine/operators_test.cpp',
  'engine/advice_test.cpp',
  'engine/arithmetic_test.cpp',
  'engine/compile_test.cpp',
  'engine/fusion_test.cpp',
  'engine/generated_code_test.cpp',
  'engine/labels_test.cpp',
  'engine/lambdas_test.cpp',
  'engine/large_views_test.cpp',
  'engine/layouts_test.cpp',
  'engine/loop_finder_test.cpp',
  'engine/memory_test.cpp',
  'engine/plans_test.cpp',
  'engine/pool_test.cpp',
  'engine/profile_test.cpp',
  'engine/reductions_test.cpp',
  'engine/replay_test.cpp',
  'engine/roll_table_test.cpp',
  'engine/rolled_loops_test.cpp',
  'engine/short_axes_test.cpp',
  'engine/signals_test.cpp',
  'engine/time_steps_test.cpp',
  'engine/update_programs_test.cpp',
  'engine/updates_test.cpp',
  'engine/waits_test.cpp',
  'engine/writes_test.cpp',
  'engine/faults_test.cpp',
  'engine/random_graph_test.cpp',
  'engine/threads_test.cpp',
  'harness_test.cpp',
  'interfaces/c_test.cpp',
  'interfaces/eigen_test.cpp',
  'interfaces/mdspan_test.cpp',
  'io/archives_test.cpp',
  'io/files_test.cpp',
  'io/print_test.cpp',
  'linalg/linalg_test.cpp',
  'numeric/numeric_test.cpp',
  'numeric/typed_forms_test.cpp',
  'ops/accuracy_test.cpp',
  'ops/complex_test.cpp',
  'ops/elements_test.cpp',
  'ops/host_memory_test.cpp',
  'ops/monte_carlo_test.cpp',
  'ops/padding_test.cpp',
  'ops/random_test.cpp',
  'ops/shape_test.cpp',
  'ops/shorthands_test.cpp',
  'prewarm/manifest_test.cpp',
  'prewarm/precompile_test.cpp',
  'prewarm/recording_test.cpp',
]

# These run a second time under the GPU schedule.
gpu_schedule_suites = [
  'algorithms/exactness_test.cpp',
  'algorithms/fold_sizes_test.cpp',
  'algorithms/histogram_test.cpp',
  'algorithms/order_sizes_test.cpp',
  'algorithms/primitives_test.cpp',
  'algorithms/scan_test.cpp',
  'algorithms/segments_test.cpp',
  'algorithms/selecting_test.cpp',
  'algorithms/sorting_test.cpp',
  'engine/reductions_test.cpp',
  'engine/replay_test.cpp',
  'engine/rolled_loops_test.cpp',
  'engine/short_axes_test.cpp',
  'algorithms/types_test.cpp',
  'engine/lambdas_test.cpp',
  'engine/large_views_test.cpp',
  'engine/layouts_test.cpp',
  'engine/random_graph_test.cpp',
  'engine/time_steps_test.cpp',
  'engine/update_programs_test.cpp',
  'engine/updates_test.cpp',
  'engine/writes_test.cpp',
  'ops/random_test.cpp',
  'ops/shape_test.cpp',
  'prewarm/precompile_test.cpp',
]

# These check only values, and run again with all their work on the host.
host_suites = [
  'algorithms/exactness_test.cpp',
  'algorithms/histogram_test.cpp',
  'algorithms/scan_test.cpp',
  'algorithms/segments_test.cpp',
  'algorithms/selecting_test.cpp',
  'algorithms/skeletons_test.cpp',
  'algorithms/types_test.cpp',
  'engine/arithmetic_test.cpp',
  'engine/large_views_test.cpp',
  'engine/layouts_test.cpp',
  'engine/replay_test.cpp',
  'numeric/numeric_test.cpp',
  'ops/complex_test.cpp',
  'ops/padding_test.cpp',
  'ops/random_test.cpp',
  'ops/shape_test.cpp',
]

support_sources = files(
  'support/harness.cpp',
  'support/main.cpp',
  'support/process.cpp',
  'support/reference.cpp',
)

if compiler.has_header('doctest/doctest.h')
  doctest = declare_dependency()
else
  doctest = dependency('doctest')
endif

test_program = executable(
  'lazy_array_tests',
  support_sources + files(suites),
  include_directories: private_include,
  cpp_args: compiler.get_supported_arguments('-ffp-contract=off'),
  cpp_pch: 'pch/precompiled.hpp',
  dependencies: [lazy_array, doctest, opencl, threads, dependency('eigen3', required: false, include_type: 'system')],
)

# Debian's package of OpenCV's core has no pkg-config file. The test is a program of its own, so that no other loads
# OpenCV and the BLAS that it brings.
opencv_flag = '-isystem/usr/include/opencv4'
opencv = compiler.find_library('opencv_core', required: false)
has_opencv = opencv.found() and compiler.has_header('opencv2/core.hpp', args: opencv_flag)
opencv_test_program = executable(
  'lazy_array_opencv_tests',
  'interfaces/opencv_test.cpp',
  objects: test_program.extract_objects(support_sources),
  include_directories: private_include,
  cpp_args: has_opencv ? [opencv_flag, '-DHAS_OPENCV'] : [],
  dependencies: [lazy_array, doctest, opencv, threads],
)

# What tools/sanitize builds for its quick run.
executable(
  'lazy_array_quick_tests',
  support_sources + files('engine/threads_test.cpp', 'prewarm/manifest_test.cpp'),
  include_directories: private_include,
  cpp_pch: 'pch/precompiled.hpp',
  dependencies: [lazy_array, doctest, threads],
  build_by_default: false,
)

test_environment = {
  'LAZY_ARRAY_CACHE_DIR': meson.current_build_dir() / 'cache',
  'LAZY_ARRAY_BUILT_WITHOUT': ' '.join(built_without),
  'LAZY_ARRAY_HOST': 'never',
  'LAZY_ARRAY_SOURCE_DIR': meson.project_source_root(),
  # Meson would set this, and PoCL would then take half as long again for each compile.
  'MALLOC_PERTURB_': '0',
}
# For tests of an interface and not of kernels. They run as users' programs do, and so compile little.
default_tiers = {'LAZY_ARRAY_HOST': 'auto'}
if get_option('test_data') != ''
  test_environment += {'LAZY_ARRAY_TEST_DATA': meson.project_source_root() / get_option('test_data')}
endif

foreach file : suites
  name = file.replace('_test.cpp', '').replace('.cpp', '')
  filter = ['--source-file=*tests/' + file]
  test(name, test_program, args: filter, env: test_environment, suite: 'unit', timeout: 900)
  if file in gpu_schedule_suites
    gpu_environment = test_environment + {'LAZY_ARRAY_SCHEDULE': 'gpu'}
    test(name + '@gpu', test_program, args: filter, env: gpu_environment, suite: 'gpu_schedule', timeout: 900)
  endif
  if file in host_suites
    host_environment = test_environment + {'LAZY_ARRAY_HOST': 'always'}
    test(name + '@host', test_program, args: filter, env: host_environment, suite: 'host', timeout: 900)
  endif
endforeach

test('interfaces/opencv', opencv_test_program, env: test_environment, suite: 'unit', timeout: 900)

foreach file : gpu_schedule_suites + host_suites
  assert(file in suites, file + ' is not in suites')
endforeach

foreach sample : checked_samples
  test(
    'samples/' + sample['name'],
    sample['program'],
    args: sample['size'],
    env: test_environment,
    suite: 'samples',
    timeout: 300,
  )
endforeach

test('samples/line_fit', c_sample, env: test_environment + default_tiers, suite: 'samples', timeout: 300)

subdir('scripts')
subdir('mpi')

if get_option('python').enabled()
  folder = meson.current_source_dir() / 'python'
  interface_files = []
  other_files = [folder, '--ignore', folder / 'sweep']
  foreach name : ['archives', 'arguments', 'array_arguments', 'dates', 'deferral', 'errors', 'exchange', 'fallback', 'labels', 'linalg', 'memory_order', 'neighbours', 'pickles', 'profile', 'registry', 'retyping', 'scalars']
    interface_files += folder / (name + '_test.py')
    other_files += ['--ignore', interface_files[-1]]
  endforeach
  python_environment = test_environment + {'PYTHONPATH': meson.project_build_root() / 'python', 'PYTHONDONTWRITEBYTECODE': '1'}
  foreach name, paths : {'python': other_files, 'python_interface': interface_files, 'python_sweep': [folder / 'sweep']}
    test(
      name,
      interpreter,
      args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider'] + paths,
      env: python_environment + (name == 'python_interface' ? default_tiers : {}),
      depends: [python_package, lazy_array_command],
      suite: 'python',
      timeout: 1800,
      priority: 1,
    )
  endforeach
  test(
    'python_neighbours@dispatch',
    interpreter,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', folder / 'neighbours_test.py'],
    env: python_environment + default_tiers + {'SCIPY_ARRAY_API': '1'},
    depends: python_package,
    suite: 'python',
    timeout: 900,
  )
  test(
    'python_products@gpu',
    interpreter,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', folder / 'products_test.py'],
    env: python_environment + {'LAZY_ARRAY_SCHEDULE': 'gpu'},
    depends: [python_package, lazy_array_command],
    suite: 'gpu_schedule',
    timeout: 900,
  )
  test(
    'python_scatters@gpu',
    interpreter,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', '-k', 'not always', folder / 'scatters_test.py', folder / 'windows_test.py'],
    env: python_environment + {'LAZY_ARRAY_SCHEDULE': 'gpu'},
    depends: python_package,
    suite: 'gpu_schedule',
    timeout: 1800,
  )
  test(
    'python_loops@gpu',
    interpreter,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', '-k', 'kernels', folder / 'step_programs_test.py'],
    env: python_environment + {'LAZY_ARRAY_SCHEDULE': 'gpu'},
    depends: python_package,
    suite: 'gpu_schedule',
    timeout: 1800,
  )
  test(
    'python_solvers@gpu',
    interpreter,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', folder / 'solvers_test.py'],
    env: python_environment + {'LAZY_ARRAY_SCHEDULE': 'gpu'},
    depends: python_package,
    suite: 'gpu_schedule',
    timeout: 900,
  )
endif
