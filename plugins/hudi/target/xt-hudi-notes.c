#include <stddef.h>

#include "xt-hudi-notes.h"
#include "xt-json-tree.h"

#define FORMAT 1
#define LARGEST_NUMBER (G_GINT64_CONSTANT(1) << 60)

typedef enum {
    NUMBER,
    TEXT,
    NAMES,
} Kind;

static const struct {
    const char *key;
    Kind kind;
    gsize offset;
} members[] = {
    { "version", NUMBER, offsetof(XtHudiNotes, version) },
    { "files", NUMBER, offsetof(XtHudiNotes, files) },
    { "start", TEXT, offsetof(XtHudiNotes, start) },
    { "commits", NUMBER, offsetof(XtHudiNotes, commits) },
    { "earlier", TEXT, offsetof(XtHudiNotes, earlier) },
    { "earlier-bytes", NUMBER, offsetof(XtHudiNotes, earlier_bytes) },
    { "base", TEXT, offsetof(XtHudiNotes, base) },
    { "logs", NUMBER, offsetof(XtHudiNotes, logs) },
    { "bytes", NUMBER, offsetof(XtHudiNotes, bytes) },
    { "layout", TEXT, offsetof(XtHudiNotes, layout) },
    { "source-partitioning", TEXT, offsetof(XtHudiNotes, source_partitioning) },
    { "narrowed", TEXT, offsetof(XtHudiNotes, narrowed) },
    { "unindexed", NAMES, offsetof(XtHudiNotes, unindexed) },
    { "ignored", NAMES, offsetof(XtHudiNotes, ignored) },
};

#define MEMBER(Type, notes, i) G_STRUCT_MEMBER(Type, (notes), members[i].offset)

XtHudiNotes *xt_hudi_notes_new(void)
{
    XtHudiNotes *notes = g_new0(XtHudiNotes, 1);

    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i].kind == TEXT)
            MEMBER(char *, notes, i) = g_strdup("");
        else if (members[i].kind == NAMES)
            MEMBER(GPtrArray *, notes, i) = g_ptr_array_new_with_free_func(g_free);
    }
    return notes;
}

void xt_hudi_notes_free(XtHudiNotes *notes)
{
    for (gsize i = 0; notes && i < G_N_ELEMENTS(members); i++) {
        if (members[i].kind == TEXT)
            g_free(MEMBER(char *, notes, i));
        else if (members[i].kind == NAMES)
            g_ptr_array_unref(MEMBER(GPtrArray *, notes, i));
    }
    g_free(notes);
}

void xt_hudi_notes_set(char **member, const char *text)
{
    char *copy = g_strdup(text);

    g_free(*member);
    *member = copy;
}

static gboolean read_member(XtHudiNotes *notes, gsize i, JsonObject *object, GError **error)
{
    const char *text;
    JsonArray *names;

    if (members[i].kind == NUMBER) {
        gint64 *number = &MEMBER(gint64, notes, i);

        return xt_json_require_int64(object, members[i].key, number, error) &&
               ((*number >= 0 && *number < LARGEST_NUMBER) ||
                xt_fail(error, XT_ERROR_CORRUPT, "\"%s\" is out of range", members[i].key));
    }
    if (members[i].kind == TEXT) {
        if ((text = xt_json_require_string(object, members[i].key, error)))
            xt_hudi_notes_set(&MEMBER(char *, notes, i), text);
        return text != NULL;
    }
    names = xt_json_require_array(object, members[i].key, error);
    for (guint n = 0; n < xt_json_length(names); n++) {
        if (!(text = xt_json_string_at(names, n, error)))
            return FALSE;
        g_ptr_array_add(MEMBER(GPtrArray *, notes, i), g_strdup(text));
    }
    return names != NULL;
}

XtHudiNotes *xt_hudi_notes_parse(const char *text, GError **error)
{
    g_autoptr(JsonObject) object = xt_json_parse_object(xt_view_of(text), error);
    g_autoptr(XtHudiNotes) notes = xt_hudi_notes_new();

    if (!object)
        return NULL;
    if (xt_json_get_int64(object, "format", FORMAT) > FORMAT) {
        xt_fail(error, XT_ERROR_REFUSED, "a newer xtkit wrote this Hudi table; upgrade xtkit");
        return NULL;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        if (!read_member(notes, i, object, error))
            return NULL;
    }
    return g_steal_pointer(&notes);
}

static void write_names(XtJsonWriter *json, const char *key, const GPtrArray *names)
{
    xt_json_member_array(json, key);
    for (guint i = 0; i < names->len; i++)
        xt_json_write_string(json, names->pdata[i]);
    xt_json_end_array(json);
}

char *xt_hudi_notes_print(const XtHudiNotes *notes)
{
    XtBuffer out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_int64(&json, "format", FORMAT);
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i].kind == NUMBER)
            xt_json_member_int64(&json, members[i].key, MEMBER(gint64, notes, i));
        else if (members[i].kind == TEXT)
            xt_json_member_string(&json, members[i].key, MEMBER(char *, notes, i));
        else
            write_names(&json, members[i].key, MEMBER(GPtrArray *, notes, i));
    }
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}
