#include "xt-delta-action.h"

#include "xt-delta-path.h"

XtDeltaActions *xt_delta_actions_new(const char *origin)
{
    XtDeltaActions *actions = g_new0(XtDeltaActions, 1);

    actions->origin = origin;
    actions->items = g_array_new(FALSE, FALSE, sizeof(XtDeltaAction));
    actions->pairs = g_array_new(FALSE, FALSE, sizeof(XtDeltaPair));
    return actions;
}

void xt_delta_actions_free(XtDeltaActions *actions)
{
    if (!actions)
        return;
    g_array_unref(actions->items);
    g_array_unref(actions->pairs);
    xt_arena_clear(&actions->arena);
    g_free(actions);
}

void xt_delta_actions_add_pair(XtDeltaActions *actions, XtView key, XtView value)
{
    XtDeltaPair pair = { xt_arena_copy(&actions->arena, key), xt_arena_copy(&actions->arena, value) };

    g_array_append_val(actions->pairs, pair);
}

gboolean xt_delta_actions_add(XtDeltaActions *actions, const XtDeltaAction *action, GError **error)
{
    XtView pairs = xt_view(actions->pairs->data, actions->pairs->len * sizeof(XtDeltaPair));
    const XtDeltaVector *vector = &action->vector;
    XtDeltaAction added = *action;

    if (action->path.len == 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "a file action has no path");
    if (!action->is_remove && action->size < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "the entry of %.*s has no valid size", XT_VIEW_ARGS(action->path));
    if (vector->storage == '?' || (vector->storage && (vector->size < 0 || vector->cardinality < 0)))
        return xt_fail(error, XT_ERROR_CORRUPT, "the deletion vector of %.*s has no valid type, size or cardinality",
                       XT_VIEW_ARGS(action->path));
    added.partition_count = actions->pairs->len;
    added.partition = (gconstpointer)xt_arena_copy(&actions->arena, pairs).data;
    g_array_set_size(actions->pairs, 0);
    g_array_append_val(actions->items, added);
    return TRUE;
}

char xt_delta_vector_storage(XtView text)
{
    return xt_view_is(text, "i") || xt_view_is(text, "u") || xt_view_is(text, "p") ? text.text[0] : '?';
}

static XtDeltaVector parse_vector(XtJsonReader *json, XtArena *arena)
{
    XtDeltaVector vector = { .storage = '?', .offset = -1, .size = -1, .cardinality = -1 };
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        if (xt_view_is(key, "storageType"))
            vector.storage = xt_delta_vector_storage(xt_json_read_string(json));
        else if (xt_view_is(key, "pathOrInlineDv"))
            vector.text = xt_arena_copy(arena, xt_json_read_string(json));
        else if (xt_view_is(key, "offset"))
            vector.offset = xt_json_read_int64(json);
        else if (xt_view_is(key, "sizeInBytes"))
            vector.size = xt_json_read_int64(json);
        else if (xt_view_is(key, "cardinality"))
            vector.cardinality = xt_json_read_int64(json);
    }
    return vector;
}

static void parse_partition(XtDeltaActions *actions, XtJsonReader *json)
{
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_key(json, &key)) {
        XtView value = { 0 };

        /* Spark also takes a bare number or boolean for its text. */
        if (xt_json_peek(json) == XT_JSON_NUMBER || xt_json_peek(json) == XT_JSON_BOOL)
            value = xt_json_read_raw(json);
        else if (!xt_json_take_null(json))
            value = xt_json_read_string(json);
        xt_delta_actions_add_pair(actions, key, value);
    }
}

static void parse_members(XtDeltaActions *actions, XtJsonReader *json, XtDeltaReadFlags flags, XtDeltaAction *action)
{
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        if (xt_view_is(key, "path")) {
            action->path = xt_arena_copy(&actions->arena, xt_json_read_string(json));
        } else if (xt_view_is(key, "partitionValues")) {
            action->has_partition = TRUE;
            parse_partition(actions, json);
        } else if (xt_view_is(key, "size")) {
            action->size = xt_json_read_int64(json);
        } else if (xt_view_is(key, "modificationTime") || xt_view_is(key, "deletionTimestamp")) {
            action->time_ms = xt_json_read_int64(json);
        } else if (xt_view_is(key, "dataChange")) {
            action->data_change = xt_json_read_bool(json);
        } else if (xt_view_is(key, "deletionVector")) {
            action->vector = parse_vector(json, &actions->arena);
        } else if ((flags & XT_DELTA_READ_STATS) && xt_view_is(key, "stats") && xt_json_peek(json) == XT_JSON_STRING) {
            action->stats = xt_arena_copy(&actions->arena, xt_json_read_string(json));
        }
    }
}

gboolean xt_delta_actions_parse(XtDeltaActions *actions, XtJsonReader *json, XtView line, XtDeltaReadFlags flags,
                                GError **error)
{
    XtView key;

    xt_json_reader_start(json, line, XT_JSON_STRICT);
    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        XtDeltaAction action = { .is_remove = xt_view_is(key, "remove"), .data_change = TRUE, .size = -1 };

        if (action.is_remove ? !(flags & XT_DELTA_READ_REMOVES) : !xt_view_is(key, "add"))
            continue;
        parse_members(actions, json, flags, &action);
        if (!xt_json_reader_check(json, error) || !xt_delta_actions_add(actions, &action, error))
            return FALSE;
    }
    return xt_json_reader_finish(json, error);
}

XtDigest xt_delta_key(XtView location, const XtDeltaVector *vector, XtBuffer *scratch)
{
    if (!vector->storage)
        return xt_digest(location);
    scratch->len = 0;
    xt_buffer_put_view(scratch, location);
    xt_buffer_put_byte(scratch, '\0');
    xt_buffer_put_byte(scratch, (guint8)vector->storage);
    xt_buffer_put_view(scratch, vector->text);
    xt_buffer_put_le(scratch, (guint64)vector->offset, sizeof vector->offset);
    return xt_digest(xt_buffer_view(scratch));
}

gboolean xt_delta_actions_locate(XtDeltaActions *actions, const char *root, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };

    for (guint i = 0; i < actions->items->len; i++) {
        XtDeltaAction *action = xt_delta_actions_at(actions, i);

        scratch.len = 0;
        if (!xt_delta_path_resolve(&scratch, root, action->path, error)) {
            g_prefix_error(error, "%s: ", actions->origin);
            return FALSE;
        }
        action->location = xt_arena_copy(&actions->arena, xt_buffer_view(&scratch));
        action->key = xt_delta_key(action->location, &action->vector, &scratch);
        /* To engines, a file under its relative and under its absolute path is two entries. */
        if (xt_delta_path_is_absolute(action->path))
            action->key.high = ~action->key.high;
    }
    return TRUE;
}

static void write_vector(const XtDeltaVector *vector, XtJsonWriter *json)
{
    xt_json_member_object(json, "deletionVector");
    xt_json_member_view(json, "storageType", xt_view(&vector->storage, 1));
    xt_json_member_view(json, "pathOrInlineDv", vector->text);
    if (vector->offset >= 0)
        xt_json_member_int64(json, "offset", vector->offset);
    xt_json_member_int64(json, "sizeInBytes", vector->size);
    xt_json_member_int64(json, "cardinality", vector->cardinality);
    xt_json_end_object(json);
}

static void write_partition(const XtDeltaAction *action, XtJsonWriter *json)
{
    xt_json_member_object(json, "partitionValues");
    for (guint i = 0; i < action->partition_count; i++) {
        xt_json_write_key_view(json, action->partition[i].key);
        if (action->partition[i].value.len)
            xt_json_write_view(json, action->partition[i].value);
        else
            xt_json_write_null(json);
    }
    xt_json_end_object(json);
}

void xt_delta_action_begin(const XtDeltaAction *action, XtJsonWriter *json)
{
    xt_json_begin_object(json);
    xt_json_member_object(json, action->is_remove ? "remove" : "add");
    xt_json_member_view(json, "path", action->path);
    if (action->has_partition)
        write_partition(action, json);
    if (action->size >= 0)
        xt_json_member_int64(json, "size", action->size);
    xt_json_member_int64(json, action->is_remove ? "deletionTimestamp" : "modificationTime", action->time_ms);
    xt_json_member_bool(json, "dataChange", action->data_change);
    if (action->is_remove)
        xt_json_member_bool(json, "extendedFileMetadata", action->has_partition && action->size >= 0);
    if (action->vector.storage)
        write_vector(&action->vector, json);
}

void xt_delta_action_end(XtJsonWriter *json)
{
    xt_json_end_object(json);
    xt_json_end_object(json);
    xt_json_end_line(json);
}
