foreach part : ['table', 'source', 'storage', 'target']
  subdir(part)
endforeach

plugin_deps += [
  declare_dependency(include_directories: ['table', 'source', 'storage', 'target']),
  text_dep, json_dep, compress_dep, avro_dep, parquet_dep, roaring_dep,
]
