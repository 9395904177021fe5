project(
  'lazy_array',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'buildtype=release'],
)

opencl = dependency('OpenCL')
fmt = dependency('fmt', version: '>=9')
threads = dependency('threads')
xxhash = dependency('libxxhash', version: '>=0.8')
libzip = dependency('libzip', version: '>=1.7')

public_include = include_directories('include')
private_include = include_directories('.')

subdir('codegen')
subdir('lib')

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
endif
