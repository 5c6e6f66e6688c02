/* Locations, names in catalogs, partition specs with their folders, and a sync's state. The input is two lines. */
#include "xt-folders.h"
#include "xt-fuzz.h"
#include "xt-location.h"
#include "xt-name.h"
#include "xt-parts.h"
#include "xt-state.h"

static XtSchema *schema;

void xt_fuzz_prepare(void)
{
    XtField *group;

    schema = xt_schema_new();
    for (XtTypeKind kind = XT_TYPE_BOOLEAN; kind <= XT_TYPE_UUID; kind++)
        xt_field_add(schema->root, (char[]){ (char)('a' + kind), 0 }, (XtType){ kind, 9, 2, .length = 2 });
    group = xt_field_add(schema->root, "s", (XtType){ XT_TYPE_STRUCT });
    xt_field_add(group, "ms", (XtType){ XT_TYPE_TIMESTAMP, .unit = XT_UNIT_MILLIS });
    require(xt_schema_seal(schema, NULL));
}

static void check_location(const char *first, const char *second)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *base = xt_location_new("/", first, &error), *location = NULL, *again = NULL;
    XtView path, rest;

    if (!passed(base, &error) || !passed(location = xt_location_new(base, second, &error), &error))
        return;
    again = xt_location_new(NULL, location, NULL);
    require(g_strcmp0(again, location) == 0);
    path = xt_view_of(location + xt_location_origin(xt_view_of(location)).len);
    require(!strstr(path.text, "//") && !strstr(path.text, "/../") && !xt_view_has_suffix(path, "/.."));
    xt_fuzz_touch(xt_location_name(xt_view_of(location)));
    xt_fuzz_touch(xt_location_folder(xt_view_of(location)));
    if (xt_location_below(xt_view_of(location), xt_view_of(base), &rest))
        require(rest.len > 0 && !xt_location_equal(location, base));
}

static void check_name(const char *text, const char *namespace)
{
    g_auto(XtOwnedName) name = { 0 }, again = { 0 }, filled = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *printed = NULL;

    passed(xt_name_init_from_pattern(&filled, text, (const char *[]){ namespace, NULL }, "t", "DELTA", &error), &error);
    if (!passed(xt_name_init(&name, text, *namespace ? namespace : NULL, &error), &error))
        return;
    printed = xt_name_print(&name.name);
    require(xt_name_init(&again, printed, NULL, NULL));
    require(strcmp(again.name.table, name.name.table) == 0 && g_strv_equal(again.name.levels, name.name.levels));
}

static void check_folder(const char *text, XtView folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(XtFolderScheme) scheme = xt_folder_scheme_parse(text, &error);
    g_autoptr(XtTable) table = xt_table_new(schema);
    g_auto(XtArena) arena = { 0 };
    const XtSpec *spec;

    if (!passed(scheme, &error) || !passed(spec = xt_folder_scheme_add_spec(scheme, table, &error), &error))
        return;
    for (scheme->escaped = FALSE; scheme->escaped <= TRUE; scheme->escaped++) {
        g_autofree XtNullable *values = g_new0(XtNullable, spec->count);

        passed(xt_folder_scheme_read(scheme, spec, folder, &arena, values, &error), &error);
    }
}

static void check_state(const char *text, const char *watermark)
{
    g_auto(XtWatermark) parsed = xt_watermark_parse(watermark);
    g_autoptr(XtState) state = NULL, again = NULL;
    g_autofree char *printed = NULL;
    g_autoptr(GError) error = NULL;

    if (!passed(xt_state_parse(text, watermark, &state, &error), &error) || !state)
        return;
    printed = xt_state_print(state, watermark);
    require(xt_state_parse(printed, watermark, &again, NULL) && again && strcmp(again->token, state->token) == 0);
    xt_fuzz_note("its watermark is of %" G_GINT64_FORMAT, parsed.time_ms);
}

void xt_fuzz_run(XtView input)
{
    g_auto(GStrv) lines = xt_lines(input);

    if (g_strv_length(lines) < 2)
        return;
    check_location(lines[0], lines[1]);
    check_name(lines[0], lines[1]);
    /* At the input's end, so that a read past the folder is seen. */
    check_folder(lines[0], xt_view_slice(input, strlen(lines[0]) + 1, input.len - strlen(lines[0]) - 1));
    check_state(lines[0], lines[1]);
}
