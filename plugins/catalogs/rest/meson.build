plugin_sources = files(
  'xt-rest-client.c',
  'xt-rest-difference.c',
  'xt-rest-oauth.c',
  'xt-rest-plugin.c',
  'xt-rest-shapes.c',
)
plugin_deps = [service_dep]
