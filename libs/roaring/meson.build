roaring_lib = static_library('xt-roaring', 'xt-bitmap.c', 'xt-container.c', 'xt-roaring-read.c',
  'xt-roaring-show.c', 'xt-roaring-write.c',
  dependencies: [base_dep, compress_dep, json_dep])
roaring_dep = declare_dependency(link_with: roaring_lib, include_directories: '.', dependencies: base_dep)
roaring_public_headers = files('xt-bitmap.h')
