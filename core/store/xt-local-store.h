/* xt-local-store.h: the local disk. It has no state, so its XtStore.data is NULL. */
#pragma once
#include "xt-store.h"

extern const XtStoreOps xt_local_store_ops;
