# For -Db_sanitize=thread: all that uses GLib is linked with this first.
visible_glib = shared_library('xt-visible-glib', 'xt-visible-glib.c',
  c_args: '-fno-sanitize=thread',
  dependencies: [glib_dep, dependency('threads'), cc.find_library('dl', required: false)],
  override_options: 'b_lundef=false',
)
glib_dep = declare_dependency(link_with: visible_glib, dependencies: glib_dep)
