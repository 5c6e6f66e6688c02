/* xt-delta-action.h: the `add` and `remove` actions, as they stand in the log. */
#pragma once
#include "xt-json-reader.h"
#include "xt-json-writer.h"
#include "xt-plugin.h"

typedef enum {
    XT_DELTA_READ_STATS = 1 << 0,
    XT_DELTA_READ_REMOVES = 1 << 1,
} XtDeltaReadFlags;

/* The descriptor of a deletion vector. */
typedef struct {
    char storage;  /* 'i', 'u' or 'p'; 0 if the file has no vector */
    XtView text;   /* pathOrInlineDv */
    gint64 offset; /* -1 if absent */
    gint64 size;
    gint64 cardinality;
} XtDeltaVector;

typedef struct {
    XtView key;
    XtView value; /* empty for null, which Delta does not tell apart */
} XtDeltaPair;

/* Owns nothing. */
typedef struct {
    gboolean is_remove;
    gboolean data_change;
    gboolean has_partition; /* a removal may leave its values out */
    guint partition_count;
    const XtDeltaPair *partition;
    XtView path;    /* a URI */
    XtView stats;   /* JSON, or empty */
    gint64 size;    /* -1 if absent */
    gint64 time_ms; /* modificationTime or deletionTimestamp */
    XtDeltaVector vector;

    /* Set by xt_delta_actions_locate(): */
    XtView location; /* followed by a NUL */
    XtDigest key;
} XtDeltaAction;

/* Some hundred actions of one file, with all that they point to. One thread at a time. */
typedef struct {
    const char *origin; /* the file, for messages; borrowed */
    GArray *items;      /* of XtDeltaAction */
    XtArena arena;
    GArray *pairs; /* of XtDeltaPair: the partition values of the action being read */
} XtDeltaActions;

/* Gets a batch of actions, on any thread. */
typedef gboolean (*XtDeltaActionsFunc)(XtDeltaActions *actions, gpointer data, GError **error);

XtDeltaActions *xt_delta_actions_new(const char *origin);
/* Copies one partition value for the action that is added next. */
void xt_delta_actions_add_pair(XtDeltaActions *actions, XtView key, XtView value);
/* Checks and adds @action, whose views already point into the arena. */
gboolean xt_delta_actions_add(XtDeltaActions *actions, const XtDeltaAction *action, GError **error) XT_CHECKED;
/* Adds the file action that @line holds, if any. @json is scratch space. */
gboolean xt_delta_actions_parse(XtDeltaActions *actions, XtJsonReader *json, XtView line, XtDeltaReadFlags flags,
                                GError **error) XT_CHECKED;
/* Resolves the paths against the table's @root, and computes the keys. */
gboolean xt_delta_actions_locate(XtDeltaActions *actions, const char *root, GError **error) XT_CHECKED;
void xt_delta_actions_free(XtDeltaActions *actions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaActions, xt_delta_actions_free)

static inline XtDeltaAction *xt_delta_actions_at(const XtDeltaActions *actions, guint index)
{
    return &g_array_index(actions->items, XtDeltaAction, index);
}

/* Returns: the storage type that @text names, or '?'. */
char xt_delta_vector_storage(XtView text);
/* What replay tells entries apart by: the file and the id of its vector. @scratch is overwritten. */
XtDigest xt_delta_key(XtView location, const XtDeltaVector *vector, XtBuffer *scratch);

/* Write @action as one line, but for its statistics: the caller may add members between the two calls. */
void xt_delta_action_begin(const XtDeltaAction *action, XtJsonWriter *json);
void xt_delta_action_end(XtJsonWriter *json);
