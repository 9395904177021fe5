project('opencl-icd-loader', 'c', version: '2023.02.06', default_options: ['werror=false', 'warning_level=0'])

headers = dependency('OpenCL-Headers')
has_secure_getenv = meson.get_compiler('c').has_function('secure_getenv')
configure_file(output: 'icd_cmake_config.h', configuration: {'HAVE_SECURE_GETENV': has_secure_getenv})

loader = shared_library(
  'OpenCL',
  'loader/icd.c',
  'loader/icd_dispatch.c',
  'loader/icd_dispatch_generated.c',
  'loader/linux/icd_linux.c',
  'loader/linux/icd_linux_envvars.c',
  c_args: [
    '-D_GNU_SOURCE',
    '-DCL_TARGET_OPENCL_VERSION=300',
    '-DOPENCL_ICD_LOADER_VERSION_MAJOR=3',
    '-DOPENCL_ICD_LOADER_VERSION_MINOR=0',
    '-DOPENCL_ICD_LOADER_VERSION_REV=5',
  ],
  include_directories: 'loader',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'loader/linux/icd_exports.map',
  dependencies: [headers, dependency('threads'), meson.get_compiler('c').find_library('dl', required: false)],
  soversion: 1,
  install: true,
)

meson.override_dependency('OpenCL', declare_dependency(link_with: loader, dependencies: headers))
