codec_deps = [
  dependency('libdeflate'),
  dependency('libzstd'),
  dependency('snappy'),
  dependency('liblz4'),
  cc.find_library('bz2', has_headers: 'bzlib.h'),
]
compress_lib = static_library('xt-compress', 'xt-compress.c', dependencies: [base_dep, codec_deps])
compress_dep = declare_dependency(link_with: compress_lib, include_directories: '.', dependencies: base_dep)
