json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')
json_dep = declare_dependency(include_directories: '.', dependencies: [text_dep, json_glib_dep])
