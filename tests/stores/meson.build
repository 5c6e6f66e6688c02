# One suite for every store. Here it runs on the local disk; tests/interop/test_stores.py runs it on each server.
store_conformance = executable('xt-store-conformance', 'xt-store-conformance.c',
  dependencies: [test_support_dep, core_private_dep])
test('store-conformance', store_conformance, timeout: 300)
