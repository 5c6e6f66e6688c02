# The page's assets and the OpenAPI file become string constants, so the program needs no files beside it.
fs = import('fs')
assets = configuration_data()
foreach name : ['openapi.yaml', 'status.css', 'status.js']
  text = fs.read(name).replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
  assets.set('XT_ASSET_' + name.underscorify().to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'xt-assets.h', configuration: assets)

serve_deps = [cli_dep, microhttpd_dep]
serve_lib = static_library('xt-serve',
  'xt-board.c',
  'xt-conversion.c',
  'xt-desk.c',
  'xt-gate.c',
  'xt-listener.c',
  'xt-metrics.c',
  'xt-order.c',
  'xt-policy.c',
  'xt-reply.c',
  'xt-service.c',
  'xt-status-page.c',
  dependencies: serve_deps,
)
serve_dep = declare_dependency(link_with: serve_lib, include_directories: '.', dependencies: serve_deps)
