project('xxhash', version: '0.8.2')

meson.override_dependency(
  'libxxhash',
  declare_dependency(compile_args: '-DXXH_INLINE_ALL', include_directories: include_directories('.', is_system: true)),
)
