#include "xt-parts.h"

#include "xt-numeral.h"

#define OPENER "\n==> "
#define CLOSER " <==\n"

/* Takes the text before @mark, and the mark. Without one it takes all, and returns FALSE. */
static gboolean take_until(XtView *rest, const char *mark, XtView *before)
{
    const guint8 *found = rest->len ? memmem(rest->data, rest->len, mark, strlen(mark)) : NULL;

    *before = xt_take(rest, found ? (gsize)(found - rest->data) : rest->len);
    xt_take(rest, found ? strlen(mark) : 0);
    return found != NULL;
}

GArray *xt_parts_split(XtView input)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(XtPart));
    XtPart part = { 0 };
    gboolean more;

    do {
        more = take_until(&input, OPENER, &part.content);
        g_array_append_val(parts, part);
    } while (more && take_until(&input, CLOSER, &part.name));
    return parts;
}

void xt_parts_join(const GArray *parts, XtBuffer *out)
{
    for (guint i = 0; i < parts->len; i++) {
        if (i > 0)
            xt_buffer_printf(out, OPENER "%.*s" CLOSER, XT_VIEW_ARGS(xt_part(parts, i)->name));
        xt_buffer_put_view(out, xt_part(parts, i)->content);
    }
}

GStrv xt_lines(XtView text)
{
    g_autofree char *copy = xt_view_dup(text);

    return g_strsplit(copy, "\n", -1);
}
