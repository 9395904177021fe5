terrain_sample = executable('terrain', 'terrain.cpp', dependencies: lazy_array)

# Each of these checks its own result. The tests run it at the size given here.
checked_samples = []
foreach name, size : {'heat': '200', 'kmeans': '20000', 'monte_carlo': '1000000', 'nbody': '300'}
  checked_samples += {'name': name, 'size': size, 'program': executable(name, name + '.cpp', dependencies: lazy_array)}
endforeach

# Whole programs that take named arguments, and check themselves against plain loops.
application_samples = []
foreach name : ['cg', 'image', 'lbm', 'mlp']
  application_samples += executable(name, name + '.cpp', cpp_args: '-ffp-contract=off', dependencies: lazy_array)
endforeach

add_languages('c', native: false)
c_sample = executable(
  'line_fit',
  'line_fit.c',
  c_args: '-pedantic',
  override_options: ['c_std=c99'],
  dependencies: [lazy_array, compiler.find_library('m', required: false)],
)

if mpi.found()
  subdir('mpi')
endif
