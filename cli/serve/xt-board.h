/* xt-board.h: how each table stands, for the status page and the metrics. Safe from several threads.
 * All times are monotonic. */
#pragma once
#include "xt-dataset.h"

typedef struct {
    char *format;
    char *owner; /* the id of the dataset that has it; NULL in a table that is not scheduled */
    char *place; /* the key of its root, once a sync has found that */
    XtStatus status;
    gint64 version; /* -1: no table */
    guint64 commits;
    gboolean was_current;
    gint64 current_at; /* the start of the last sync that left it up to date, or else of the first that tried */
} XtBoardTarget;

typedef struct {
    char *name; /* valid UTF-8: its key, or its name in a catalog */
    gboolean is_scheduled;
    char *source_format, *source_version;
    GPtrArray *targets; /* of XtBoardTarget; datasets that share a source may each have one of a format */
    guint64 syncs, failures;
    gboolean has_failed; /* in its last sync */
    double last_seconds, total_seconds;
    char *error; /* the last, even if all has been well since */
    gint64 listed_at, synced_at, failed_at;
} XtBoardRow;

/* Whether the last sync of the table, or the last of any one target, went wrong. */
gboolean xt_board_row_is_failing(const XtBoardRow *row);
/* Returns: the lag of the target that is furthest behind. */
GTimeSpan xt_board_row_lag(const XtBoardRow *row, gint64 now);

typedef struct XtBoard XtBoard;

/* Keeps the @most tables that were last requested, besides the scheduled ones. @context must outlive it. */
XtBoard *xt_board_new(XtContext *context, guint most);
/* Makes @datasets the scheduled tables. @trouble (nullable): what is wrong with their file. */
void xt_board_schedule(XtBoard *board, const GPtrArray *datasets, const char *trouble);
/* Returns: (transfer full): the key of a scheduled table. For one of a catalog, it is known after the first sync. */
char *xt_board_key_of(XtBoard *board, const XtDataset *dataset);
/* Each is called as the sync ends. */
void xt_board_note_scheduled(XtBoard *board, const XtDataset *dataset, const XtResult *result);
void xt_board_note_requested(XtBoard *board, const char *key, const XtResult *result);
void xt_board_free(XtBoard *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtBoard, xt_board_free)

/* The board stands still until the look is cleared. */
typedef struct {
    XtBoard *board;
    GPtrArray *rows; /* of XtBoardRow, by name */
    const char *trouble;
    gint64 now;
} XtBoardLook;

XtBoardLook xt_board_look(XtBoard *board);
void xt_board_look_clear(XtBoardLook *look);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtBoardLook, xt_board_look_clear)
