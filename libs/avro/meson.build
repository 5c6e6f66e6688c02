avro_lib = static_library('xt-avro',
  'xt-avro-attribute.c',
  'xt-avro-cache.c',
  'xt-avro-decode.c',
  'xt-avro-json.c',
  'xt-avro-outline.c',
  'xt-avro-reader.c',
  'xt-avro-resolve.c',
  'xt-avro-schema.c',
  'xt-avro-value.c',
  'xt-avro-writer.c',
  dependencies: [compress_dep, json_dep, dependency('avro-c', include_type: 'system')],
)
avro_dep = declare_dependency(link_with: avro_lib, include_directories: '.', dependencies: compress_dep)
