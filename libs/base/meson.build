base_lib = static_library('xt-base', 'xt-arena.c', 'xt-buffer.c', 'xt-cursor.c', 'xt-error.c', 'xt-hash.c',
  'xt-random.c', dependencies: glib_dep)
base_headers_dep = declare_dependency(include_directories: '.', dependencies: glib_dep)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_headers_dep)
