#include "xt-delta-lines.h"

/* How much is read past a chunk at first, to find the end of its last line. */
#define OVERHANG_BYTES ((gint64)8 << 10)

gsize xt_delta_lines_chunk_count(const XtDeltaFile *file)
{
    return (gsize)((MAX(file->size, 1) - 1) / XT_DELTA_CHUNK_BYTES) + 1;
}

/* Returns: the position after the first newline at or after @from, or 0 if there is none. */
static gsize after_newline(XtView text, gsize from)
{
    const guint8 *newline = memchr(text.data + from, '\n', text.len - from);

    return newline ? (gsize)(newline - text.data) + 1 : 0;
}

/* Moves *reach past the next newline, or to the file's end. Holds little, since the line may be past the limit. */
static gboolean find_line_end(XtInput *input, const XtDeltaFile *file, gint64 *reach, GError **error)
{
    const gint64 limit = *reach + (gint64)XT_MAX_BLOCK_BYTES;

    for (gsize after = 0; !after && *reach < file->size;) {
        const gsize len = (gsize)MIN(XT_DELTA_CHUNK_BYTES, file->size - *reach);
        g_autoptr(GBytes) piece = NULL;

        if (*reach >= limit)
            return xt_fail(error, XT_ERROR_CORRUPT, "%s: a line " XT_PAST_BLOCK, file->location);
        if (!(piece = xt_input_read(input, (guint64)*reach, len, error)))
            return FALSE;
        after = after_newline(xt_view_of_bytes(piece), 0);
        *reach += (gint64)(after ? after : len);
    }
    return TRUE;
}

static gboolean read_up_to(XtDeltaLines *lines, XtInput *input, gint64 reach, GError **error)
{
    g_clear_pointer(&lines->bytes, g_bytes_unref);
    lines->bytes = xt_input_read(input, (guint64)lines->offset, (gsize)(reach - lines->offset), error);
    return lines->bytes != NULL;
}

gboolean xt_delta_lines_read(XtDeltaLines *lines, XtJob *job, const XtDeltaFile *file, gsize chunk, GError **error)
{
    gint64 start = (gint64)chunk * XT_DELTA_CHUNK_BYTES, stop = MIN(start + XT_DELTA_CHUNK_BYTES, file->size);
    gint64 reach = MIN(stop + OVERHANG_BYTES, file->size);
    g_autoptr(XtInput) input = NULL;
    XtView text;
    gsize own;

    xt_delta_lines_clear(lines);
    *lines = (XtDeltaLines){ .file = file, .offset = MAX(start - 1, 0) };
    if (file->size <= 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s is empty; restore the file", file->location);
    if (!(input = xt_input_open(job, file->location, file->size, error)) || !xt_input_verify(input, error) ||
        !read_up_to(lines, input, reach, error))
        return FALSE;
    text = xt_view_of_bytes(lines->bytes);
    own = (gsize)(stop - lines->offset);
    if (chunk > 0 && !(lines->next = after_newline(xt_view_slice(text, 0, own - 1), 0)))
        return TRUE;
    if ((lines->end = after_newline(text, own - 1)))
        return TRUE;
    if (reach < file->size && (!find_line_end(input, file, &reach, error) || !read_up_to(lines, input, reach, error)))
        return FALSE;
    lines->end = (gsize)(reach - lines->offset);
    return TRUE;
}

gboolean xt_delta_lines_next(XtDeltaLines *lines, XtView *line)
{
    while (lines->next < lines->end) {
        XtView text = xt_view_slice(xt_view_of_bytes(lines->bytes), 0, lines->end);
        gsize after = after_newline(text, lines->next);

        lines->line = lines->next;
        lines->next = after ? after : lines->end;
        *line = xt_view_slice(text, lines->line, lines->next - lines->line);
        while (line->len && g_ascii_isspace(line->text[line->len - 1]))
            line->len--;
        if (line->len)
            return TRUE;
    }
    return FALSE;
}

gboolean xt_delta_lines_blame(const XtDeltaLines *lines, GError **error)
{
    g_prefix_error(error, "%s, in the line at byte %" G_GINT64_FORMAT ": ", lines->file->location,
                   lines->offset + (gint64)lines->line);
    return FALSE;
}

void xt_delta_lines_clear(XtDeltaLines *lines)
{
    g_clear_pointer(&lines->bytes, g_bytes_unref);
}
