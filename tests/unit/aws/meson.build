unit_tests += { 'name': 'aws', 'sources': files('test-aws.c'), 'dependencies': aws_dep }
