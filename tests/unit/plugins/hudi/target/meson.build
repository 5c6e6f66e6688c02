foreach name : ['bounds', 'check', 'layout']
  unit_tests += {
    'name': 'hudi-' + name,
    'sources': files('test-hudi-' + name + '.c'),
    'dependencies': [plugin_test_deps['hudi'], core_private_dep],
  }
endforeach
