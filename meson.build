project(
  'lazy_array',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.63',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'buildtype=release'],
)

compiler = meson.get_compiler('cpp')
# GCC's optimiser sees overflows that are not there in fmt 9's parser.
if compiler.get_id() == 'gcc' and get_option('optimization') in ['2', '3']
  add_project_arguments('-Wno-stringop-overflow', language: 'cpp')
endif

# System packages come first, then the wraps in subprojects/. Some distributions ship the header-only ones without a
# pkg-config file.
opencl = dependency('OpenCL')
if opencl.type_name() == 'internal' or not compiler.has_header('CL/opencl.hpp', dependencies: opencl)
  opencl = [opencl, dependency('OpenCL-CLHPP')]
endif
fmt = dependency('fmt', version: '>=9')
threads = dependency('threads')
xxhash = dependency('libxxhash', version: '>=0.8')
json = dependency('nlohmann_json', version: '>=3.9')
libzip = dependency('libzip', version: '>=1.7')

public_include = include_directories('include')
private_include = include_directories('.')
# Marks code whose source lines mean nothing to a user; see include/lazy_array/detail/call_site.hpp.
internal_flag = '-DLAZY_ARRAY_INTERNAL'

subdir('codegen')
subdir('lib')
subdir('lib/mpi')
subdir('packaging')

# A project that has this one as a subproject gets only the library, unless it asks for more.
wants = {}
foreach part : ['command', 'samples', 'tests']
  wants += {part: get_option(part).disable_auto_if(meson.is_subproject()).allowed()}
endforeach

if get_option('python').enabled()
  subdir('python')
endif
tcl = dependency(
  'tcl',
  version: ['>=8.6', '<9'],
  required: get_option('tcl').disable_auto_if(meson.is_subproject()),
  include_type: 'system',
)
if tcl.found()
  subdir('tcl')
endif
if wants['command'] or wants['tests']
  subdir('tools/cli')
endif
if wants['samples'] or wants['tests']
  subdir('samples')
endif
if wants['tests']
  subdir('tests')
endif
if not meson.is_subproject() and wants['command']
  subdir('bench')
endif
