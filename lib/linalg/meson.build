# The sources that see an optional library's header; without it, they are left out. CLBlast, OpenBLAS and LAPACKE are
# loaded at their first use, so nothing links with them.
dl = compiler.find_library('dl', required: false)
connector_sources = {
  'clblast': files('../runtime/clblast.cpp'),
  'openblas': files('openblas.cpp'),
  'lapacke': files('factorise.cpp', 'lapack.cpp'),
}
connectors = []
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
    connectors += static_library(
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
  connectors += static_library(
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

configure_file(input: 'built_with.hpp.in', output: 'built_with.hpp', configuration: built_with)

# Linking the archives instead would make the optional libraries requirements in lazy_array.pc.
connector_objects = []
foreach archive : connectors
  connector_objects += archive.extract_all_objects(recursive: false)
endforeach
