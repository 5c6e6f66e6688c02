foreach part : ['arguments', 'dataset-file', 'report']
  unit_tests += { 'name': 'cli-' + part, 'sources': files('test-' + part + '.c'), 'dependencies': [cli_dep] }
endforeach
