foreach name : ['allow', 'folders', 'fence', 'footer', 'location', 'model', 'overview', 'name', 'sorting', 'state', 'store', 'tasks']
  unit_tests += { 'name': 'core-' + name, 'sources': files('test-' + name + '.c'), 'dependencies': core_private_dep }
endforeach
