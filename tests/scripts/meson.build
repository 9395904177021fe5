# Tests that drive whole programs. Those that compare with NumPy skip if no Python has it.
python = find_program('python3')
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(candidate, '-c', 'import numpy', check: false).returncode() == 0
    python = candidate
  endif
endforeach

script_environment = test_environment + {
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(compiler.cmd_array()),
  'LAZY_ARRAY_BUILD_DIR': meson.project_build_root(),
  'LAZY_ARRAY_OPENCV_FLAGS': has_opencv ? opencv_flag + ' -lopencv_core' : '',
  'PYTHONDONTWRITEBYTECODE': '1',
}

sample_programs = []
foreach sample : checked_samples
  sample_programs += sample['program']
endforeach

interface_scripts = ['command_output', 'doc_examples', 'expressions', 'numpy_files', 'numpy_functions', 'numpy_printing', 'tcl']

foreach name : ['command', 'command_output', 'compile_errors', 'counting', 'doc_examples', 'expressions', 'layers', 'numpy_files', 'numpy_functions', 'numpy_linalg', 'numpy_printing', 'packaging', 'prewarm', 'prewarm_applications', 'prewarm_samples', 'scarcity', 'tcl']
  test(
    name,
    python,
    args: files(name + '_test.py'),
    env: script_environment + (name in interface_scripts ? default_tiers : {}),
    depends: [lazy_array_command, terrain_sample] + sample_programs + application_samples + (tcl.found() ? [tcl_package] : []),
    suite: 'scripts',
    timeout: 1200,
  )
endforeach

test(
  'oclgrind',
  python,
  args: [files('oclgrind_test.py')],
  env: script_environment,
  depends: test_program,
  suite: 'scripts',
  timeout: 1200,
)
