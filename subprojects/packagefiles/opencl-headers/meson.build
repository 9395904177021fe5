project('opencl-headers', version: '2023.02.06')

meson.override_dependency(
  'OpenCL-Headers',
  declare_dependency(include_directories: include_directories('.', is_system: true)),
)
