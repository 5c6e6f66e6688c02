thrift_lib = static_library('xt-thrift',
  'xt-thrift-binary.c', 'xt-thrift-reader.c', 'xt-thrift-tree.c', 'xt-thrift-writer.c',
  dependencies: base_dep)
thrift_dep = declare_dependency(link_with: thrift_lib, include_directories: '.', dependencies: base_dep)
