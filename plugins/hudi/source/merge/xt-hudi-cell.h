/* xt-hudi-cell.h: rows in memory. A row is an array with a cell for each top-level field of the table. */
#pragma once
#include "xt-schema.h"

typedef enum {
    XT_HUDI_CELL_ABSENT, /* it was not stored; unless the row is partial, that means null */
    XT_HUDI_CELL_NULL,
    XT_HUDI_CELL_SET,
} XtHudiCellState;

typedef struct XtHudiCell XtHudiCell;

/* It points into an arena. */
struct XtHudiCell {
    XtHudiCellState state;
    union {
        XtValue value;
        struct {
            XtHudiCell *items; /* a struct's members, a list's elements; for a map, key and value in turn */
            gsize count;
        };
    };
};

/* A field of the table, and what it was when some rows were written. */
typedef struct {
    const XtField *now;
    const XtField *then; /* NULL if the table's history is unknown: then names decide */
    guint position;      /* of @now among its siblings */
} XtHudiMatch;

/* @written may be NULL. */
XtHudiMatch xt_hudi_match_root(const XtSchema *schema, const XtSchema *written);
/* The member of a struct that was stored as @name. Its @now is NULL if the table has none. */
XtHudiMatch xt_hudi_match_member(XtHudiMatch parent, XtView name);
/* The element of a list, or the key (0) or value (1) of a map. */
XtHudiMatch xt_hudi_match_item(XtHudiMatch parent, guint position);
/* Fails with XT_ERROR_REFUSED unless values stored as @stored are values of @field as they are. */
XT_CHECKED gboolean xt_hudi_match_check_type(const XtField *field, const XtType *stored, GError **error);

/* Returns: room for @extra more items of the list or map @cell, which has room for *@capacity. */
XtHudiCell *xt_hudi_cell_append(XtHudiCell *cell, gsize extra, gsize *capacity, XtArena *arena);
/* Sets an integer, which for a timestamp is in @unit. */
XT_CHECKED gboolean xt_hudi_cell_set_integer(XtHudiCell *cell, gint64 value, XtTimeUnit unit, GError **error);
/* Sets a decimal from its big-endian bytes, or else copies them into @arena. */
XT_CHECKED gboolean xt_hudi_cell_set_bytes(XtHudiCell *cell, const XtType *type, XtView bytes, XtArena *arena,
                                           GError **error);
/* Returns: the cell of @column in @row, or that of a struct around it which is not set. */
const XtHudiCell *xt_hudi_cell_find(const XtHudiCell *row, const XtField *column);
