/* xt-delta-stats.h: the `stats` of an `add`, to and from the model. */
#pragma once
#include "xt-delta-action.h"
#include "xt-delta-table.h"

/* Reads the statistics of one file after another. Set the first three members, and zero the rest. */
typedef struct {
    const XtDeltaTable *table;
    XtBatch *batch;
    /* Take them as a query engine would, even where they cannot be trusted: this shows which entries are wrong. */
    gboolean at_face_value;

    XtJsonReader json;
    XtBuffer scratch;
} XtDeltaStatsReader;

/* Gives @file its row count, and as much of its statistics as @action proves. Malformed ones prove nothing. */
void xt_delta_stats_read(XtDeltaStatsReader *reader, const XtDeltaAction *action, XtFile *file);
void xt_delta_stats_reader_clear(XtDeltaStatsReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaStatsReader, xt_delta_stats_reader_clear)

/* Writes the object. @keys: by XtField.index of @schema, its physical name, encoded for xt_json_write_encoded_key(); no
 * data for a field to leave out. */
void xt_delta_stats_write(const XtSchema *schema, const XtView *keys, const XtFile *file, XtJsonWriter *json,
                          XtBuffer *scratch);
/* Whether a date or timestamp has a year from 1 to 9999, which every reader can parse. */
gboolean xt_delta_time_is_portable(const XtType *type, gint64 value);
