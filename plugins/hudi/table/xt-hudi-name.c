#include "xt-hudi-name.h"

#include "xt-number.h"

#define SUBFOLDER_MARK "_fg%3D"
#define LOG_MARK ".log."
#define CHANGE_LOG_SUFFIX ".cdc"

/* Each moves what follows a separator from @text to @after, and drops the separator. Returns: whether there is one. */
static gboolean cut_at(XtView *text, const char *at, gsize len, XtView *after)
{
    if (!at)
        return FALSE;
    *after = xt_view(at + len, text->len - (gsize)(at - text->text) - len);
    text->len = (gsize)(at - text->text);
    return TRUE;
}

static gboolean cut_first(XtView *text, const char *separator, XtView *after)
{
    return cut_at(text, memmem(text->text, text->len, separator, strlen(separator)), strlen(separator), after);
}

static gboolean cut_last(XtView *text, char separator, XtView *after)
{
    return cut_at(text, memrchr(text->text, separator, text->len), 1, after);
}

static gboolean is_time(XtView text)
{
    for (gsize i = 0; i < text.len; i++) {
        if (!g_ascii_isdigit(text.text[i]))
            return FALSE;
    }
    return text.len > 0;
}

static XtHudiNameKind parse_external(XtView rest, XtHudiName *name)
{
    XtView front = rest, subfolder, time;

    if (cut_first(&front, SUBFOLDER_MARK, &subfolder) && cut_last(&front, '_', &time) && is_time(time)) {
        *name = (XtHudiName){ .file_id = front, .time = time, .subfolder = subfolder };
        return XT_HUDI_NAME_EXTERNAL;
    }
    if (!cut_last(&rest, '_', &name->time) || !is_time(name->time))
        return XT_HUDI_NAME_OTHER;
    name->file_id = rest;
    return XT_HUDI_NAME_EXTERNAL;
}

static XtHudiNameKind parse_log(XtView rest, XtHudiName *name)
{
    gboolean is_change_log = xt_view_has_suffix(rest, CHANGE_LOG_SUFFIX);
    XtView version;

    if (is_change_log)
        rest.len -= strlen(CHANGE_LOG_SUFFIX);
    if (!cut_first(&rest, LOG_MARK, &version) || !cut_last(&rest, '_', &name->time) || !is_time(name->time))
        return XT_HUDI_NAME_OTHER;
    /* A dot after the token starts the suffix of some other file, such as Hadoop's checksum. */
    if (memchr(version.text, '.', version.len))
        return XT_HUDI_NAME_OTHER;
    cut_first(&version, "_", &name->token);
    if (!xt_number_parse_int64(version, &name->log_version))
        return XT_HUDI_NAME_OTHER;
    name->file_id = rest;
    return is_change_log ? XT_HUDI_NAME_CHANGE_LOG : XT_HUDI_NAME_LOG;
}

static XtHudiNameKind parse_base(XtView rest, XtHudiName *name)
{
    XtView extension;

    if (!cut_last(&rest, '.', &extension) || !cut_last(&rest, '_', &name->time) || !is_time(name->time) ||
        !cut_last(&rest, '_', &name->token))
        return XT_HUDI_NAME_OTHER;
    name->extension = xt_view(extension.text - 1, extension.len + 1);
    name->file_id = rest;
    return XT_HUDI_NAME_BASE;
}

XtHudiName xt_hudi_name_parse(XtView name)
{
    XtHudiName parts = { 0 };
    XtHudiNameKind kind = XT_HUDI_NAME_OTHER;

    if (xt_view_has_suffix(name, XT_HUDI_EXTERNAL_SUFFIX))
        kind = parse_external(xt_view_slice(name, 0, name.len - strlen(XT_HUDI_EXTERNAL_SUFFIX)), &parts);
    else if (xt_view_has_prefix(name, "."))
        kind = parse_log(xt_view_slice(name, 1, name.len - 1), &parts);
    else if (name.len > 0)
        kind = parse_base(name, &parts);
    parts.kind = kind;
    return kind == XT_HUDI_NAME_OTHER || parts.file_id.len == 0 ? (XtHudiName){ 0 } : parts;
}

void xt_hudi_name_put_external(XtBuffer *out, XtView real_name, XtView time)
{
    xt_buffer_put_view(out, real_name);
    xt_buffer_put_byte(out, '_');
    xt_buffer_put_view(out, time);
    xt_buffer_put_text(out, XT_HUDI_EXTERNAL_SUFFIX);
}

int xt_hudi_name_compare_logs(const XtHudiName *a, const XtHudiName *b)
{
    int order = xt_view_compare(a->time, b->time);

    if (order == 0)
        order = (a->log_version > b->log_version) - (a->log_version < b->log_version);
    return order ? order : xt_view_compare(a->token, b->token);
}
