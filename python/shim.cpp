// A shim has no code: its purpose is the library that it links with. See meson.build.
