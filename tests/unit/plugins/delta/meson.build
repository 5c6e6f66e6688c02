foreach name : ['source', 'stats', 'target']
  unit_tests += {
    'name': 'delta-' + name,
    'sources': files('test-delta-' + name + '.c', 'xt-delta-test.c'),
    'dependencies': [plugin_test_deps['delta'], core_private_dep],
  }
endforeach
