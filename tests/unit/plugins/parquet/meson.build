foreach part : ['schema', 'listing']
  unit_tests += {
    'name': 'plain-' + part,
    'sources': files('test-plain-' + part + '.c'),
    'dependencies': [core_private_dep, plugin_test_deps['parquet']],
  }
endforeach
