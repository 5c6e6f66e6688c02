foreach part : ['row', 'schema', 'source']
  unit_tests += {
    'name': 'paimon-' + part,
    'sources': files('test-paimon-' + part + '.c') + (part == 'source' ? files('xt-paimon-forge.c') : []),
    'dependencies': [core_private_dep, plugin_test_deps['paimon']],
  }
endforeach
