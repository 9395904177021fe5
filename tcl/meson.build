# The Tcl package. It is also laid out in the build folder, so that TCLLIBPATH=build/tcl finds it.
tcl_folder = 'lib' / 'tcltk' / 'lazy_array'
tcl_package = shared_module(
  'lazy_array_tcl',
  files('package.cpp', 'values.cpp'),
  name_prefix: '',
  include_directories: private_include,
  cpp_args: [internal_flag, '-DUSE_TCL_STUBS'],
  dependencies: [
    lazy_array,
    tcl.partial_dependency(compile_args: true, includes: true),
    compiler.find_library('tclstub8.6'),
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: tcl_folder,
  install_rpath: '$ORIGIN/../../..' / get_option('libdir') + ':' + get_option('prefix') / get_option('libdir'),
)
configure_file(
  input: 'pkgIndex.tcl.in',
  output: 'pkgIndex.tcl',
  configuration: {'version': meson.project_version(), 'module': 'lazy_array_tcl.so'},
  install_dir: tcl_folder,
)
