plugin_sources = []
