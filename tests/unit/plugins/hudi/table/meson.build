foreach topic : ['config', 'timeline', 'commit', 'schema']
  unit_tests += {
    'name': 'hudi-' + topic,
    'sources': files('test-hudi-' + topic + '.c'),
    'dependencies': [core_private_dep, plugin_test_deps['hudi']],
  }
endforeach
