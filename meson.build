project(
  'lazy_array',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'buildtype=release'],
)

opencl = dependency('OpenCL')
fmt = dependency('fmt')
threads = dependency('threads')

public_include = include_directories('include')
private_include = include_directories('.')

subdir('codegen')
subdir('lib')
