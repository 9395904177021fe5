# The Python package. It is also laid out in the build folder, so that PYTHONPATH=build/python imports it.
interpreter = import('python').find_installation('python3')
found = run_command(interpreter, '-c', 'import nanobind; print(nanobind.__path__[0])', check: false)
if found.returncode() != 0
  error('the Python module needs nanobind: @0@ -m pip install nanobind'.format(interpreter.full_path()))
endif
nanobind_root = found.stdout().strip()

# Meson refuses include_directories for an absolute path in the source tree, where a virtual environment may be.
nanobind_headers = declare_dependency(
  compile_args: [
    '-isystem' + nanobind_root / 'include',
    '-isystem' + nanobind_root / 'ext/robin_map/include',
    '-fno-strict-aliasing',
  ]
  # Otherwise every change of a reference count checks for the interpreter's lock.
  + (get_option('debug') ? [] : ['-DNDEBUG']),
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
  'binding/storing.cpp',
  'binding/traced_numbers.cpp',
  'binding/tracing.cpp',
  'binding/user_line.cpp',
  'binding/values.cpp',
  'binding/views.cpp',
)

subdir('lazy_array')
