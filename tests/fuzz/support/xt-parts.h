/* xt-parts.h: several files in one input, as head(1) prints them: a head, and then each file after a line
 * "==> NAME <==". No length is stored, so a part may be changed on its own. */
#pragma once
#include "xt-buffer.h"

typedef struct {
    XtView name; /* empty for the head */
    XtView content;
} XtPart;

/* Returns: (transfer full): of XtPart, the head first. They borrow from @input. */
GArray *xt_parts_split(XtView input);
void xt_parts_join(const GArray *parts, XtBuffer *out);

static inline XtPart *xt_part(const GArray *parts, guint index)
{
    return &g_array_index(parts, XtPart, index);
}

/* Returns: (transfer full): the lines of @text, up to any NUL. */
GStrv xt_lines(XtView text);
