foreach name : ['credential', 'message', 'send', 'xml']
  unit_tests += { 'name': 'http-' + name, 'sources': files('test-' + name + '.c'), 'dependencies': http_dep }
endforeach
