# The prelude as C++ loops, compiled once for each instruction set.
write_host_loops = executable(
  'write_host_loops',
  files('../../codegen/conversions.cpp', '../../codegen/snippets.cpp', '../../tools/write_host_loops.cpp'),
  embedded_kernels,
  include_directories: [public_include, private_include],
  cpp_args: compiler.get_supported_arguments('-fno-sanitize=all'),
  link_args: compiler.get_supported_link_arguments('-fno-sanitize=all'),
  dependencies: fmt,
  override_options: ['optimization=0'],
  build_by_default: false,
)
host_loops = custom_target('host_loops', output: 'host_loops.cpp', command: write_host_loops, capture: true)

# OpenCL C's rules for arithmetic, and leave to vectorise what only differs in floating-point flags and errno.
loop_arguments = compiler.get_supported_arguments(
  '-w',
  '-ffp-contract=off',
  '-fsigned-char',
  '-fwrapv',
  '-fno-strict-aliasing',
  '-fno-math-errno',
  '-fno-trapping-math',
  '-fno-sanitize=all',
)
is_x86 = host_machine.cpu_family() == 'x86_64'
instruction_sets = {'portable': []} + (is_x86 ? {'avx2': ['-mavx2', '-mfma', '-mf16c']} : {})
foreach name, arguments : instruction_sets
  # Unoptimised builds stay so for a debugger, and few x86 processors lack AVX2.
  level = is_x86 and name == 'portable' ? '1' : '3'
  level = get_option('optimization') in ['0', 'g'] ? '0' : level
  separate_parts += static_library(
    name + '_loops',
    [host_loops, 'plane_loops.cpp'],
    include_directories: [public_include, private_include],
    cpp_args: loop_arguments + arguments + ['-DLOOP_TABLE=' + name + '_loops', '-DPLANE_TABLE=' + name + '_planes'],
    override_options: ['optimization=' + level],
    pic: true,
    build_by_default: false,
  )
endforeach

library_sources += [
  'host/loops.cpp',
  'host/machine.cpp',
  'host/maps.cpp',
  'host/ordering.cpp',
  'host/reductions.cpp',
  'host/routine.cpp',
  'host/scans.cpp',
  'host/scatters.cpp',
  'host/skeleton.cpp',
  'host/step_program.cpp',
  'host/strided_array.cpp',
  'host/strided_folds.cpp',
  'host/strided_program.cpp',
  'host/tiles.cpp',
]
