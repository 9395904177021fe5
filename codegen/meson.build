kernel_files = files(
  'prelude/exchange.cl',
  'prelude/floats.cl',
  'prelude/indices.cl',
  'prelude/integers.cl',
  'prelude/math/constants.cl',
  'prelude/math/error_function.cl',
  'prelude/math/exponential.cl',
  'prelude/math/hyperbolic.cl',
  'prelude/math/inverse_trigonometric.cl',
  'prelude/math/logarithm.cl',
  'prelude/math/polynomials.cl',
  'prelude/math/power.cl',
  'prelude/math/primitives.cl',
  'prelude/math/rounding.cl',
  'prelude/math/trigonometric.cl',
  'prelude/memory.cl',
  'schedules/columns.cl',
  'schedules/header.cl',
  'schedules/map.cl',
  'schedules/reduction_state.cl',
  'schedules/rows.cl',
)

embedded_kernels = custom_target(
  'embedded_kernels',
  input: kernel_files,
  output: 'embedded_kernels.cpp',
  command: [find_program('python3'), files('../tools/embed_kernels.py'), '@OUTPUT@', '@INPUT@'],
)

codegen_sources = [embedded_kernels] + files(
  'expressions.cpp',
  'generate.cpp',
  'kept_values.cpp',
  'kernel_spec.cpp',
  'reduction_pass.cpp',
  'scope.cpp',
  'snippets.cpp',
  'text_template.cpp',
)
