/* xt-fence.h: the places in which one job may write and delete. There are none at first. Thread-safe. */
#pragma once
#include "xt-location.h"

typedef struct XtFence XtFence;
/* @name is a path from the folder on. */
typedef gboolean (*XtOwnsFunc)(const char *name);

XtFence *xt_fence_new(void);
/* Adds what lies below @root/@folder. With @owns, only the files that it accepts. */
void xt_fence_add(XtFence *fence, const char *root, const char *folder, XtOwnsFunc owns);
/* Whether @location is in one of the places, by its spelling. A NUL must follow it. */
gboolean xt_fence_covers(const XtFence *fence, XtView location);
/* Fails with XT_ERROR_REFUSED unless it is, and no ".." and no link below the root leads elsewhere. */
gboolean xt_fence_check(const XtFence *fence, const char *location, GError **error) XT_CHECKED;
void xt_fence_free(XtFence *fence);
