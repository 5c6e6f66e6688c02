/* xt-hudi-rules.h: how a table combines the writes to one key. Hudi first folds those in the logs, oldest first, and
 * then combines the result with the base file's row. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-hudi-cell.h"
#include "xt-hudi-config.h"

/* One of those two stages. */
typedef struct {
    gboolean ordered;     /* the greater ordering value wins, and the newer write a tie; otherwise the newer always */
    gboolean fills_nulls; /* the winner takes the loser's value where it has null */
} XtHudiStage;

/* What the ordering value in a delete block counts for. */
typedef enum {
    XT_HUDI_DELETE_KEEPS_ORDER, /* as much as any write's, also against the base row and later writes */
    XT_HUDI_DELETE_YIELDS_ONCE, /* the delete loses only to an earlier write in the logs */
    XT_HUDI_DELETE_HAS_NO_ORDER,
} XtHudiDeleteOrder;

/* Immutable. It borrows the schema. */
typedef struct {
    const XtSchema *schema;
    XtHudiStage logs, base;
    XtHudiDeleteOrder delete_order;
    gboolean takes_newer_meta;  /* a row that fills nulls has the meta columns of the newer write, even if that loses */
    gboolean by_position;       /* a log's record may be for just one of several base rows with its key */
    GPtrArray *columns;         /* of const XtField: the key, and then the ordering columns */
    const XtField *delete_flag; /* or NULL */
    GPtrArray *defaulted;       /* of const XtField: the top-level columns with a default other than null */
} XtHudiRules;

/* One write to a key. */
typedef struct {
    XtHudiCell *cells;          /* NULL for a key from a delete block */
    const XtHudiCell *ordering; /* one for each ordering column; NULL for a delete that holds whatever the order */
    gboolean deleted;
    gboolean partial; /* absent cells keep their earlier values */
} XtHudiRecord;

/* @avro is the schema as the table stores it, or NULL. Rules that are Java code are XT_ERROR_REFUSED.
 * Returns: (transfer full) */
XtHudiRules *xt_hudi_rules_new(const XtHudiConfig *config, const XtSchema *schema, const XtAvroType *avro,
                               GError **error);
void xt_hudi_rules_free(XtHudiRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiRules, xt_hudi_rules_free)

static inline guint xt_hudi_rules_ordering_count(const XtHudiRules *rules)
{
    return rules->columns->len - 1;
}

/* Returns: the text of a value of the key column, perhaps in @scratch. */
XtView xt_hudi_rules_key(const XtHudiRules *rules, const XtValue *value, XtBuffer *scratch);

/* Decides between two writes to a key. @stage is one of those of @rules; of @older only the ordering values and the
 * kind are used. A null where an ordering value is needed is XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_hudi_rules_decide(const XtHudiRules *rules, const XtHudiStage *stage, const XtHudiRecord *older,
                                         const XtHudiRecord *newer, gboolean *newer_wins, GError **error);
/* Whether the outcome has cells of both. */
gboolean xt_hudi_rules_mix(const XtHudiStage *stage, const XtHudiRecord *older, const XtHudiRecord *newer,
                           gboolean newer_wins);
/* Returns: the outcome, which takes over the winner's cells. */
XtHudiRecord xt_hudi_rules_combine(const XtHudiRules *rules, const XtHudiStage *stage, const XtHudiRecord *older,
                                   const XtHudiRecord *newer, gboolean newer_wins);
