foreach topic : ['slices', 'history', 'columns', 'merge']
  unit_tests += {
    'name': 'hudi-' + topic,
    'sources': files('test-hudi-' + topic + '.c', 'xt-hudi-forge.c'),
    'dependencies': [core_private_dep, plugin_test_deps['hudi']],
  }
endforeach
