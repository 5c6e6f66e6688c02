service_lib = static_library('xt-service', 'xt-service.c',
  dependencies: [aws_dep, core_dep.partial_dependency(includes: true, compile_args: true)])
service_dep = declare_dependency(link_with: service_lib, include_directories: '.', dependencies: aws_dep)
