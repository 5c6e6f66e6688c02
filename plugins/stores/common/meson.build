remote_lib = static_library('xt-remote',
  'xt-remote-listing.c', 'xt-remote-read.c', 'xt-remote-spool.c', 'xt-remote-write.c', 'xt-remote.c',
  dependencies: [http_dep, core_dep.partial_dependency(includes: true, compile_args: true)])
remote_dep = declare_dependency(link_with: remote_lib, include_directories: '.', dependencies: http_dep)
