/* xt-faulty-store.h: wraps a store, counts its operations, and makes some of them fail. One thread at a time. */
#pragma once
#include "xt-store.h"

typedef enum {
    XT_FAULT_ERROR,       /* the operation does not happen */
    XT_FAULT_LOST_ANSWER, /* a publish or a delete happens, but is reported as failed */
    XT_FAULT_FULL_DISK,   /* only writes fail */
} XtFault;

typedef struct {
    XtStore inner;
    XtFault fault;
    guint at;          /* counts from 1 the operations that this kind of fault can start at */
    gboolean for_good; /* every later operation fails too, as after a crash; on a full disk, every later write */
    guint seen;
} XtFaultyStore;

/* Its XtStore.data is an XtFaultyStore. */
extern const XtStoreOps xt_faulty_store_ops;
