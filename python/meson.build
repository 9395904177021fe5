# The Python package. It is also laid out in the build folder, so that PYTHONPATH=build/python imports it.
interpreter = import('python').find_installation('python3')
found = run_command(interpreter, '-c', 'import nanobind; print(nanobind.__path__[0])', check: false)
if found.returncode() != 0
  error('the Python module needs nanobind: @0@ -m pip install nanobind'.format(interpreter.full_path()))
endif
nanobind_root = found.stdout().strip()

stable_abi = get_option('stable_abi')
if stable_abi and interpreter.language_version().version_compare('<3.12')
  error('stable_abi needs Python 3.12 or later, not ' + interpreter.language_version())
endif

# Meson refuses include_directories for an absolute path in the source tree, where a virtual environment may be.
nanobind_headers = declare_dependency(
  compile_args: [
    '-isystem' + nanobind_root / 'include',
    '-isystem' + nanobind_root / 'ext/robin_map/include',
    '-fno-strict-aliasing',
  ]
  # Otherwise every change of a reference count checks for the interpreter's lock.
  + (get_option('debug') ? [] : ['-DNDEBUG'])
  + (stable_abi ? ['-DPy_LIMITED_API=0x030c0000'] : []),
  dependencies: interpreter.dependency().as_system(),
)
nanobind = static_library(
  'nanobind',
  nanobind_root / 'src/nb_combined.cpp',
  dependencies: nanobind_headers,
  gnu_symbol_visibility: 'hidden',
  override_options: ['warning_level=0', 'werror=false'],
  pic: true,
)

binding_sources = files(
  'binding/array_class.cpp',
  'binding/array_object.cpp',
  'binding/compiled_call.cpp',
  'binding/compiled_trace.cpp',
  'binding/conversions.cpp',
  'binding/deferral.cpp',
  'binding/dtypes.cpp',
  'binding/elements.cpp',
  'binding/exchange.cpp',
  'binding/indexing.cpp',
  'binding/interpreter.cpp',
  'binding/layout.cpp',
  'binding/memory_order.cpp',
  'binding/module.cpp',
  'binding/opencl.cpp',
  'binding/operators.cpp',
  'binding/profile.cpp',
  'binding/random.cpp',
  'binding/registry.cpp',
  'binding/runtime.cpp',
  'binding/signals.cpp',
  'binding/slicing.cpp',
  'binding/small_folds.cpp',
  'binding/stable_abi.cpp',
  'binding/storing.cpp',
  'binding/traced_numbers.cpp',
  'binding/tracing.cpp',
  'binding/user_line.cpp',
  'binding/values.cpp',
  'binding/views.cpp',
)

subdir('lazy_array')

# auditwheel copies into a wheel only what something there links with. So for each library that is loaded at its first
# use, an empty one links with it; lib/core/shared_library.cpp loads that in its place.
if get_option('shims')
  foreach name, version : {'lapacke': '3', 'openblas': '0'}
    shared_module(
      'shim-lib@0@.so'.format(name),
      'shim.cpp',
      name_prefix: '',
      name_suffix: version,
      dependencies: optional_libraries[name],
      link_args: '-Wl,--no-as-needed',
      install_dir: interpreter.get_install_dir(pure: false) / 'lazy_array',
      install_tag: 'python-runtime',
      install: true,
    )
  endforeach
endif
