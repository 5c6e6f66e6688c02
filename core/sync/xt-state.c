#include "xt-state.h"

#include "xt-calendar.h"
#include "xt-json-tree.h"
#include "xt-number.h"

#define HEX_64 "%016" G_GINT64_MODIFIER "x"

static const struct {
    const char *key;
    gsize offset;
} texts[] = {
    { "sourceFormat", offsetof(XtState, source_format) },
    { "sourceRoot", offsetof(XtState, source_root) },
    { "sourceIdentity", offsetof(XtState, source_identity) },
    { "sourceVersion", offsetof(XtState, source_version) },
    { "token", offsetof(XtState, token) },
    { "options", offsetof(XtState, options) },
    { "table", offsetof(XtState, table) },
    { "commit", offsetof(XtState, commit) },
};

static char **text_of(const XtState *state, gsize index)
{
    return G_STRUCT_MEMBER_P(state, texts[index].offset);
}

static char *hash_text(XtView text)
{
    return g_strdup_printf(HEX_64, xt_hash64(text, 0));
}

void xt_state_free(XtState *state)
{
    if (!state)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(*text_of(state, i));
    g_clear_pointer(&state->layouts, g_array_unref);
    g_free(state->previous);
    g_free(state);
}

static XtState *read_state(JsonObject *object)
{
    g_autoptr(XtState) state = g_new0(XtState, 1);
    JsonArray *layouts = xt_json_get_array(object, "layouts");

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!(*text_of(state, i) = g_strdup(xt_json_get_string(object, texts[i].key, NULL))))
            return NULL;
    state->previous = g_strdup(xt_json_get_string(object, "previous", NULL));
    state->since = xt_json_get_int64(object, "since", -1);
    state->layouts = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint i = 0; i < MIN(xt_json_length(layouts), XT_STATE_MAX_LAYOUTS); i++) {
        const char *text = xt_json_string_at(layouts, i, NULL);
        guint64 key;

        if (!text || !xt_number_parse_unsigned(xt_view_of(text), 16, 0, G_MAXUINT64, &key))
            return NULL;
        g_array_append_val(state->layouts, key);
    }
    /* Both ids become parts of file names. */
    if (state->since < 0 || !g_uuid_string_is_valid(state->commit) ||
        (state->previous && !g_uuid_string_is_valid(state->previous)))
        return NULL;
    return g_steal_pointer(&state);
}

gboolean xt_state_parse(const char *text, const char *watermark, XtState **state, GError **error)
{
    g_autoptr(JsonObject) object = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;
    g_autofree char *expected = watermark ? hash_text(xt_view_of(watermark)) : NULL;
    gint64 version = xt_json_get_int64(object, "version", 0);

    *state = NULL;
    if (version > XT_STATE_VERSION)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "its sync state has version %" G_GINT64_FORMAT ", from a later release of xtkit; upgrade",
                       version);
    if (version == XT_STATE_VERSION && expected && strcmp(xt_json_get_string(object, "watermark", ""), expected) == 0)
        *state = read_state(object);
    return TRUE;
}

char *xt_state_print(const XtState *state, const char *watermark)
{
    g_autofree char *watermark_hash = hash_text(xt_view_of(watermark));
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_int64(&json, "version", XT_STATE_VERSION);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        xt_json_member_string(&json, texts[i].key, *text_of(state, i));
    if (state->previous)
        xt_json_member_string(&json, "previous", state->previous);
    xt_json_member_int64(&json, "since", state->since);
    xt_json_member_string(&json, "watermark", watermark_hash);
    xt_json_member_array(&json, "layouts");
    for (guint i = 0; i < MIN(state->layouts->len, XT_STATE_MAX_LAYOUTS); i++) {
        xt_buffer_printf(xt_json_begin_plain_string(&json), HEX_64, g_array_index(state->layouts, guint64, i));
        xt_json_end_plain_string(&json);
    }
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}

gboolean xt_state_follows(const XtState *state, const char *source_format, const char *source_identity)
{
    return state && strcmp(state->source_format, source_format) == 0 &&
           strcmp(state->source_identity, source_identity) == 0;
}

char *xt_state_describe_table(const XtTable *table)
{
    g_autofree char *schema = xt_digest_text(table->schema->digest);
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_printf(&text, "%s %d %u %s\n", schema, table->match, table->spec->index,
                     table->comment ? table->comment : "");
    for (guint i = 0; i < table->specs->len; i++) {
        const XtSpec *spec = table->specs->pdata[i];

        for (guint f = 0; f < spec->count; f++)
            xt_buffer_printf(&text, "%u %u %d %d %s\n", i, spec->fields[f].source->index, spec->fields[f].transform,
                             spec->fields[f].width, spec->fields[f].name ? spec->fields[f].name : "");
    }
    for (guint i = 0; i < table->keys->len; i++)
        xt_buffer_printf(&text, "%u ", ((const XtField *)table->keys->pdata[i])->index);
    return hash_text(xt_buffer_view(&text));
}

static void write_instant(XtJsonWriter *json, gint64 millis)
{
    gint64 limit = G_MAXINT64 / XT_MICROS_PER_MILLI;

    xt_calendar_put_timestamp(xt_json_begin_plain_string(json), CLAMP(millis, -limit, limit) * XT_MICROS_PER_MILLI, 'T',
                              millis % 1000 ? 3 : 0, TRUE);
    xt_json_end_plain_string(json);
}

char *xt_watermark_print(const XtSnapshot *snapshot, const char *source_format)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_write_key(&json, "lastInstantSynced");
    write_instant(&json, snapshot->time_ms);
    xt_json_member_array(&json, "instantsToConsiderForNextSync");
    for (guint i = 0; i < snapshot->pending_ms->len; i++)
        write_instant(&json, g_array_index(snapshot->pending_ms, gint64, i));
    xt_json_end_array(&json);
    xt_json_member_int64(&json, "version", 0);
    xt_json_member_string(&json, "sourceTableFormat", source_format);
    xt_json_member_string(&json, "sourceIdentifier",
                          snapshot->watermark_id ? snapshot->watermark_id : snapshot->version);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}

XtWatermark xt_watermark_parse(const char *text)
{
    g_autoptr(JsonObject) object = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;
    const char *id = xt_json_get_string(object, "sourceIdentifier", "");
    XtWatermark watermark = { g_strdup(xt_json_get_string(object, "sourceTableFormat", NULL)),
                              *id ? g_strdup(id) : NULL };
    XtTimestamp time;

    if (xt_calendar_parse_timestamp(xt_view_of(xt_json_get_string(object, "lastInstantSynced", "")), &time))
        watermark.time_ms = xt_floor_div(time.micros, XT_MICROS_PER_MILLI);
    return watermark;
}

void xt_watermark_clear(XtWatermark *watermark)
{
    g_free(watermark->source_format);
    g_free(watermark->source_id);
}
