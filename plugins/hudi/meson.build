foreach part : ['catalog', 'table', 'source', 'storage', 'target', 'insight']
  subdir(part)
endforeach

plugin_sources += files('xt-hudi-plugin.c')
plugin_deps += [
  declare_dependency(include_directories: ['catalog', 'table', 'source', 'source/merge', 'storage', 'target', 'insight']),
  text_dep, json_dep, compress_dep, avro_dep, parquet_dep, roaring_dep,
]
