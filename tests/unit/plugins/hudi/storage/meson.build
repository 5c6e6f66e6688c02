foreach name : ['hfile', 'hudi-log', 'hudi-metadata']
  unit_tests += {
    'name': name,
    'sources': files('test-' + name + '.c'),
    'dependencies': [plugin_test_deps['hudi'], core_private_dep],
  }
endforeach
