foreach part : ['schema', 'decode', 'container']
  unit_tests += { 'name': 'avro-' + part, 'sources': files('test-avro-' + part + '.c'), 'dependencies': [avro_dep] }
endforeach
