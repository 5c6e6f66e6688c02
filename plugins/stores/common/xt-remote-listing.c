/* Folders, out of pages of keys. */
#include "xt-remote-private.h"

/* Pages may be empty, but not for ever. */
#define MAX_EMPTY_PAGES 10000
#define MAX_DEEP_PAGES 3

typedef struct XtRemoteListing {
    XtListing *out; /* NULL while only looking for any key */
    const char *after;
    gsize keys;
    GHashTable *folders; /* their names */
    GArray *empty_files; /* of XtEntry: held back, since they may only mark a folder */
    GStringChunk *names;
    gboolean wants_deep;
} Listing;

void xt_remote_page_add(XtRemotePage *page, const char *key, const XtEntry *entry)
{
    Listing *listing = page->listing;
    XtEntry named = *entry;
    g_autofree char *name = NULL;
    gsize len;

    if (!g_str_has_prefix(key, page->prefix))
        return;
    listing->keys++;
    key += strlen(page->prefix);
    if (page->deep && (entry->is_folder || g_str_has_suffix(key, "/")))
        return;
    len = strcspn(key, page->deep ? "" : "/");
    named.name = name = g_strndup(key, len);
    /* No location can name the first three. */
    if (!listing->out || len == 0 || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        (listing->after && strcmp(name, listing->after) <= 0))
        return;
    if (entry->is_folder || key[len]) {
        if (g_hash_table_add(listing->folders, g_strdup(name)))
            xt_listing_add(listing->out, &(XtEntry){ name, TRUE, -1, -1 });
    } else if (entry->size == 0) {
        named.name = g_string_chunk_insert(listing->names, name);
        g_array_append_val(listing->empty_files, named);
    } else {
        xt_listing_add(listing->out, &named);
    }
}

static gboolean read_pages(const XtRemoteCall *call, Listing *listing, GError **error)
{
    g_autofree char *prefix = g_strconcat(call->key, *call->key ? "/" : "", NULL);
    g_autofree char *start_after = listing->after ? g_strconcat(prefix, listing->after, NULL) : NULL;
    g_autoptr(GHashTable) tokens = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    XtRemotePage page = { prefix,
                          start_after,
                          listing->out ? 0 : 1,
                          .deep = listing->wants_deep && call->remote->ops->lists_deep,
                          .omits_empty = listing->wants_deep,
                          .listing = listing };

    for (guint empty_pages = 0; empty_pages < MAX_EMPTY_PAGES;) {
        const gsize keys = listing->keys;
        GError *failure = NULL;
        gboolean listed = call->remote->ops->list(call, &page, &failure);
        g_autofree char *next = g_steal_pointer(&page.next_token);

        if (!listed && page.token && xt_error_is(failure, XT_ERROR_NOT_FOUND))
            failure->code = XT_ERROR_IO; /* half a listing must not pass for a whole one */
        if (!listed)
            return xt_remote_forgive_missing(failure, error);
        if (!next || !*next || (page.limit && listing->keys >= page.limit))
            return TRUE;
        page.token = next;
        if (!g_hash_table_add(tokens, g_steal_pointer(&next)))
            break;
        if (page.deep && g_hash_table_size(tokens) == MAX_DEEP_PAGES)
            return xt_fail(error, XT_ERROR_REPLAN, "it holds too many files to list them at once");
        empty_pages = listing->keys == keys ? empty_pages + 1 : 0;
    }
    return xt_remote_fail_reply(call, "has pages without end", error);
}

gboolean xt_remote_has_children(const XtRemoteCall *call, gboolean *found, GError **error)
{
    Listing listing = { 0 };
    gboolean listed = read_pages(call, &listing, error);

    *found = listing.keys > 0;
    return listed;
}

gboolean xt_remote_list(gpointer store, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                        XtListing *listing, GError **error)
{
    const XtRemoteCall call = xt_remote_call(store, job, folder, "list it");
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) empty_files = g_array_new(FALSE, FALSE, sizeof(XtEntry));
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    Listing state = { listing, after, 0, folders, empty_files, names, (flags & XT_LIST_DEEP) != 0 };

    if (!read_pages(&call, &state, error))
        return FALSE;
    for (guint i = 0; i < empty_files->len; i++)
        if (!g_hash_table_contains(folders, g_array_index(empty_files, XtEntry, i).name))
            xt_listing_add(listing, &g_array_index(empty_files, XtEntry, i));
    return TRUE;
}
