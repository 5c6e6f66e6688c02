/* xt-digest-set.h: remembers millions of files at about 25 bytes each, with a few marks on each. Thread-safe. */
#pragma once
#include "xt-hash.h"

typedef struct XtDigestSet XtDigestSet;

XT_API XtDigestSet *xt_digest_set_new(void);
/* Adds @marks, which is not 0, to those of @digest. Returns: the marks that it had; 0 if it is new. */
XT_API guint8 xt_digest_set_add(XtDigestSet *set, XtDigest digest, guint8 marks);
/* The same, but a digest that is not in the set stays out. With @marks 0 it only looks. */
XT_API guint8 xt_digest_set_mark(XtDigestSet *set, XtDigest digest, guint8 marks);
XT_API void xt_digest_set_free(XtDigestSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDigestSet, xt_digest_set_free)
