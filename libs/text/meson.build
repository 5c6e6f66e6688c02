text_lib = static_library('xt-text',
  'xt-calendar.c', 'xt-decimal.c', 'xt-encoding.c', 'xt-escape.c', 'xt-float.c', 'xt-number.c', 'xt-numeral.c', 'xt-properties.c',
  'xt-truncate.c', 'xt-utf8.c',
  dependencies: base_headers_dep)
text_dep = declare_dependency(link_with: text_lib, include_directories: '.', dependencies: base_dep)
