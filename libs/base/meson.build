base_lib = static_library('xt-base', 'xt-arena.c', 'xt-buffer.c', 'xt-cursor.c', 'xt-error.c', 'xt-hash.c',
  'xt-location.c', 'xt-random.c', dependencies: glib_dep)
base_headers_dep = declare_dependency(include_directories: '.', dependencies: glib_dep)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_headers_dep)
base_public_headers = files('xt-arena.h', 'xt-buffer.h', 'xt-error.h', 'xt-hash.h', 'xt-int128.h', 'xt-limits.h',
  'xt-location.h', 'xt-view.h')
