parquet_lib = static_library('xt-parquet',
  'xt-parquet-element.c',
  'xt-parquet-footer.c',
  'xt-parquet-input.c',
  'xt-parquet-schema.c',
  'xt-parquet-statistics.c',
  dependencies: [base_dep, thrift_dep],
)
parquet_dep = declare_dependency(link_with: parquet_lib, include_directories: '.', dependencies: base_dep)
