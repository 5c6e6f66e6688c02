foreach name : ['ids', 'manifest', 'metadata', 'value']
  unit_tests += {
    'name': 'iceberg-' + name,
    'sources': files('test-iceberg-' + name + '.c'),
    'dependencies': [plugin_test_deps['iceberg']],
  }
endforeach
