/* xt-catalog.h: tables by name. A catalog's plugin stores entries, and a format's plugin says what its entries hold.
 * Neither knows the other. Every GHashTable here maps text to text, and owns both. */
#pragma once
#include "xt-source.h"

typedef struct {
    char *name;
    char *type; /* in Hive's notation, as in "array<decimal(9,2)>" */
    char *comment;
    GHashTable *parameters; /* for a catalog that keeps some for each column, or NULL */
} XtCatalogColumn;

/* An external table, in the terms of a Hive Metastore, which the other catalogs map to their own. Owns its members. */
typedef struct {
    char *location; /* the table's folder, as the catalog spells it */
    GHashTable *parameters;
    GPtrArray *columns, *partition_keys; /* of XtCatalogColumn */
    char *input_format, *output_format, *serde;
    GHashTable *serde_parameters;

    /* Only in an entry that was loaded: */
    GHashTable *storage; /* settings and credentials that the catalog hands out for the table's files */
    gpointer native;     /* the catalog plugin's own, such as the entry as it came, to tell whether it has changed */
    GDestroyNotify free_native;
} XtCatalogEntry;

/* Its tables and arrays are empty. */
XT_API XtCatalogEntry *xt_catalog_entry_new(void);
/* Returns: (transfer none): a new last column of @columns, with copies of the texts. @comment may be NULL. */
XT_API XtCatalogColumn *xt_catalog_entry_add_column(GPtrArray *columns, const char *name, const char *type,
                                                    const char *comment);
XT_API void xt_catalog_entry_free(XtCatalogEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtCatalogEntry, xt_catalog_entry_free)
/* Returns: (transfer full): the field's type in Hive's notation, or the nearest that Hive has. */
char *xt_catalog_type(const XtField *field);

/* The core keeps these parameters in the entries that it publishes. A catalog stores them like any other. */
#define XT_CATALOG_KEY_PREFIX "xtkit.catalog."

/* Borrowed for the call. */
typedef struct {
    const char *const *values; /* one for each partition key, as Hive spells them; ends with NULL */
    const char *location;
} XtCatalogPartition;

typedef gboolean (*XtPartitionFunc)(const XtCatalogPartition *partition, gpointer data, GError **error);

typedef struct {
    const char *const *levels; /* of its namespace: at least one; ends with NULL */
    const char *table;
} XtTableName;

/* A connection, for one job and one thread at a time. The core allocates it. */
typedef struct {
    XtJob *job;
    const char *uri;
    GHashTable *properties; /* the user's for this catalog; case does not count in their keys */
    GHashTable *storage;    /* the same for the stores, whose credentials a catalog may share */
    gpointer data;          /* the plugin's */
} XtCatalog;

/* Grows only at the end; members beyond struct_size count as NULL. The core adds the catalog and the name to errors.
 * A catalog that is down is XT_ERROR_IO, and what it can never do is XT_ERROR_REFUSED. */
typedef struct {
    gsize struct_size;
    const char *only_format; /* for a catalog that holds tables of one format alone, or NULL */

    /* close() is called also after a failure. */
    gboolean (*open)(XtCatalog *catalog, GError **error);
    void (*close)(XtCatalog *catalog);

    /* Adds the names of the namespace's tables to @tables, which frees them. No such namespace is XT_ERROR_NOT_FOUND.
     */
    gboolean (*list)(XtCatalog *catalog, const char *const *levels, GPtrArray *tables, GError **error);
    /* Sets @entry to NULL if there is no such table or namespace. */
    gboolean (*load)(XtCatalog *catalog, const XtTableName *name, XtCatalogEntry **entry, GError **error);
    /* Makes the namespace too, if it is missing. A name that is taken is XT_ERROR_CONFLICT. */
    gboolean (*create)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry, GError **error);
    /* Makes the entry @wanted in one step, if it is still @loaded; otherwise XT_ERROR_CONFLICT. What @wanted does not
     * speak of stays, such as the owner, grants, and others' parameters; a parameter whose value is NULL goes. */
    gboolean (*update)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded,
                       const XtCatalogEntry *wanted, GError **error);
    /* Removes the entry and its partitions, and never a file. */
    gboolean (*drop)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded, GError **error);
    /* Optional, for a catalog that keeps its own form of an entry: whether @loaded needs no update() to be @wanted.
     * Without it, the core compares the two. */
    gboolean (*is_current)(XtCatalog *catalog, const XtCatalogEntry *loaded, const XtCatalogEntry *wanted,
                           gboolean *is_current, GError **error);

    /* Optional, as a set. The last two take any number, and cut them into the batches that the service allows. Adding
     * one that is there, or dropping one that is not, is no error. Dropping never deletes a file. */
    gboolean (*list_partitions)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                XtPartitionFunc func, gpointer data, GError **error);
    gboolean (*add_partitions)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                               const XtCatalogPartition *partitions, gsize count, GError **error);
    gboolean (*drop_partitions)(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                const XtCatalogPartition *partitions, gsize count, GError **error);
} XtCatalogOps;

/* Where the table of an entry is. Owns its strings, which are as the catalog spells them. */
typedef struct {
    char *root;
    char *start; /* the file to open as XtSource.location, if the entry names one version; else NULL */
} XtCatalogPlace;

/* What a format's plugin implements for catalogs. Grows only at the end; members beyond struct_size count as NULL. */
typedef struct {
    gsize struct_size;
    gboolean is_fallback; /* locate() is asked only if no other format claims the entry */

    /* Returns: whether @entry is a table of this format; then @place is filled in. */
    gboolean (*locate)(const XtCatalogEntry *entry, XtCatalogPlace *place);
    /* Optional. Fills in @entry for @snapshot, the newest of a target, as the format's own engine would. It is the same
     * for the same snapshot. @current is the entry in the catalog if it is this table's, or NULL. If that shows that
     * someone else has changed the table through the catalog, fail with XT_ERROR_REFUSED: the core offers --force, and
     * then calls again without it. */
    gboolean (*describe)(XtSnapshot *snapshot, const XtTableName *name, const XtCatalogEntry *current,
                         XtCatalogEntry *entry, GError **error);
    /* For a format whose entries have partition keys: each partition that has live files, once, from one thread at a
     * time. */
    gboolean (*partitions)(XtSnapshot *snapshot, XtPartitionFunc func, gpointer data, GError **error);
    gboolean pins_version; /* its entries name one version, which upkeep must keep: see XtTarget.keep_from */
} XtCatalogingOps;
