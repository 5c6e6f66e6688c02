foreach part : ['column', 'footer', 'schema', 'statistics', 'writer']
  unit_tests += {
    'name': 'parquet-' + part,
    'sources': files('test-parquet-@0@.c'.format(part), 'forge.c'),
    'dependencies': [parquet_dep, thrift_dep, math_dep],
  }
endforeach
