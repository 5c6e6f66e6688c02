http_lib = static_library('xt-http',
  'xt-credential.c', 'xt-http-message.c', 'xt-http-reason.c', 'xt-http-transfer.c', 'xt-http.c', 'xt-oauth.c',
  'xt-xml.c',
  dependencies: [json_dep, curl_dep])
http_dep = declare_dependency(link_with: http_lib, include_directories: '.',
  dependencies: [json_dep, curl_dep.partial_dependency(links: true, link_args: true)])
