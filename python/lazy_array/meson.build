package_files = [
  '__init__.py',
  '_array.py',
  '_array_type.py',
  '_array_type.pyi',
  '_assembly.py',
  '_compiling.py',
  '_core.pyi',
  '_creation.py',
  '_deferral.py',
  '_dispatch.py',
  '_distributions.py',
  '_drawing.py',
  '_dtypes.py',
  '_einsum.py',
  '_errors.py',
  '_exchange.py',
  '_fallback.py',
  '_files.py',
  '_flags.py',
  '_float_errors.py',
  '_functions.py',
  '_functions.pyi',
  '_host_calls.py',
  '_indices.py',
  '_info.py',
  '_kernels.py',
  '_memory_order.py',
  '_numpy_names.py',
  '_operators.py',
  '_printing.py',
  '_profile.py',
  '_registry.py',
  '_runtime.py',
  '_sharing.py',
  '_stride_tricks.py',
  '_table.py',
  '_table.pyi',
  '_traced_numbers.py',
  '_typing.py',
  '_ufuncs.py',
  '_views.py',
  '_writes.py',
  'dask.py',
  'fft.py',
  'fft.pyi',
  'lib.py',
  'linalg.py',
  'linalg.pyi',
  'opencl.py',
  'py.typed',
  'random.py',
  'special.py',
  'testing.py',
]

python_package = [
  interpreter.extension_module(
    '_core',
    binding_sources,
    include_directories: private_include,
    cpp_args: internal_flag,
    dependencies: [lazy_array, nanobind_headers, opencl, threads],
    link_with: nanobind,
    # Calls inside a static library then bind directly, as they do in the shared one.
    link_args: '-Wl,--exclude-libs,ALL',
    gnu_symbol_visibility: 'hidden',
    subdir: 'lazy_array',
    install_tag: 'python-runtime',
    install: true,
    kwargs: stable_abi ? {'limited_api': '3.12'} : {},
  ),
]

# A static library is part of the extension module, and so looks for the program in the package.
if get_option('default_library') == 'static'
  python_package += executable(
    'lazy-array-helper',
    objects: helper_program.extract_all_objects(recursive: false),
    dependencies: lazy_array,
    install_dir: interpreter.get_install_dir(pure: false) / 'lazy_array',
    install_tag: 'python-runtime',
    install: true,
  )
else
  python_package += helper_program
endif

interpreter.install_sources(package_files, pure: false, subdir: 'lazy_array')
foreach name : package_files
  python_package += custom_target(
    output: name,
    command: ['ln', '-sf', meson.current_source_dir() / name, '@OUTPUT@'],
    build_by_default: true,
  )
endforeach
alias_target('python_package', python_package)
