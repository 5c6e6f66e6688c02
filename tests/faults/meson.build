faulty_sync = executable('xt-faulty-sync', 'xt-faulty-store.c', 'xt-faulty-sync.c', dependencies: [core_dep, text_dep])
