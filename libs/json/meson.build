json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')
json_lib = static_library('xt-json',
  'xt-json-build.c', 'xt-json-reader.c', 'xt-json-stream.c', 'xt-json-tree.c', 'xt-json-typed.c', 'xt-json-unquote.c',
  'xt-json-writer.c',
  dependencies: [text_dep, json_glib_dep])
json_dep = declare_dependency(link_with: json_lib, include_directories: '.', dependencies: [text_dep, json_glib_dep])
