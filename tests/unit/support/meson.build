test_support_lib = static_library('xt-test', 'xt-test.c', dependencies: [base_dep, cmocka_dep])
test_support_dep = declare_dependency(link_with: test_support_lib, include_directories: '.',
  dependencies: [base_dep, cmocka_dep])
