# The sources that see an optional library's header; without it, they are left out. OpenBLAS and LAPACKE are
# loaded at their first use, so nothing links with them.
dl = compiler.find_library('dl', required: false)
connector_sources = {
  'openblas': files('openblas.cpp'),
  'lapacke': files('factorise.cpp', 'host_solvers.cpp', 'lapack.cpp'),
}
optional_libraries = {}
built_with = configuration_data()
# For the tests, which skip what was left out.
built_without = []

foreach name, sources : connector_sources
  found = dependency(name, required: get_option(name), include_type: 'system')
  optional_libraries += {name: found}
  built_with.set(name, found.found().to_string())
  if found.found()
    folder = found.get_variable(pkgconfig: 'libdir', default_value: '')
    separate_parts += static_library(
      name + '_connector',
      sources,
      include_directories: [public_include, private_include],
      cpp_args: [internal_flag, '-DLAZY_ARRAY_@0@_FOLDER="@1@"'.format(name.to_upper(), folder)],
      dependencies: [opencl, fmt, found.partial_dependency(compile_args: true, includes: true)],
      pic: true,
      build_by_default: false,
    )
  else
    built_without += name
  endif
endforeach

has_vkfft = compiler.has_header('vkFFT.h', required: get_option('vkfft'))
built_with.set('vkfft', has_vkfft.to_string())
if has_vkfft
  # VkFFT's host code writes kernels and is not worth the minutes that optimising or instrumenting it takes.
  separate_parts += static_library(
    'vkfft',
    files('../runtime/vkfft.cpp'),
    include_directories: [public_include, private_include],
    cpp_args: compiler.get_supported_arguments('-fno-sanitize=all'),
    override_options: ['optimization=0'],
    dependencies: opencl,
    pic: true,
    build_by_default: false,
  )
else
  built_without += 'vkfft'
endif

kissfft = dependency('kissfft-float', required: get_option('kissfft'), include_type: 'system')
built_with.set('kissfft', kissfft.found().to_string())
if kissfft.found()
  # Only its header is used. Checking each complex product for NaNs would take longer than the product.
  separate_parts += static_library(
    'kissfft_connector',
    files('host_transform.cpp'),
    include_directories: [public_include, private_include],
    cpp_args: compiler.get_supported_arguments('-fcx-limited-range', '-ffp-contract=off'),
    dependencies: kissfft.partial_dependency(compile_args: true, includes: true),
    pic: true,
    build_by_default: false,
  )
else
  built_without += 'kissfft'
endif

configure_file(input: 'built_with.hpp.in', output: 'built_with.hpp', configuration: built_with)
