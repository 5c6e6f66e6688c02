#include "xt-desk.h"

#include "xt-conversion.h"
#include "xt-report.h"

#define MAX_KEPT_BYTES ((gsize)64 << 20)
#define KEPT_AT_MOST G_TIME_SPAN_HOUR
#define KEPT_AT_LEAST G_TIME_SPAN_MINUTE /* unless the client has had it */

struct XtDesk {
    const XtOffice *office;
    GHashTable *kept; /* by id */
    /* Of the kept ones that are done, each oldest first: */
    GQueue uncollected, collected;
    gsize kept_bytes;
    guint pending, awaited;
    gint is_cut_short; /* atomic */
};

typedef struct {
    XtDesk *desk;
    XtOrder order;
    XtReply reply; /* the worker's, until @done_at is set */
    XtCall *call;  /* that waits for it; NULL if it is asynchronous */

    char *id;
    gint64 done_at;
    gboolean is_awaited;
    GQueue *queue;
    GList link;
} Conversion;

static void conversion_free(gpointer data)
{
    Conversion *conversion = data;

    xt_order_clear(&conversion->order);
    xt_reply_clear(&conversion->reply);
    g_free(conversion->id);
    g_free(conversion);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conversion, conversion_free)

XtDesk *xt_desk_new(const XtOffice *office)
{
    XtDesk *desk = g_new(XtDesk, 1);

    *desk = (XtDesk){ office, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, conversion_free) };
    return desk;
}

/* ---- Kept replies ---- */

static void set_awaited(Conversion *conversion, gboolean is_awaited)
{
    conversion->desk->awaited += is_awaited - conversion->is_awaited;
    conversion->is_awaited = is_awaited;
}

static void move_to(Conversion *conversion, GQueue *queue)
{
    if (conversion->queue)
        g_queue_unlink(conversion->queue, &conversion->link);
    if ((conversion->queue = queue))
        g_queue_push_tail_link(queue, &conversion->link);
}

/* Returns: whether the first of @queue was at least @age old. */
static gboolean forget_first(XtDesk *desk, GQueue *queue, GTimeSpan age)
{
    Conversion *conversion = g_queue_peek_head(queue);

    if (!conversion || g_get_monotonic_time() - conversion->done_at < age)
        return FALSE;
    move_to(conversion, NULL);
    set_awaited(conversion, FALSE);
    desk->kept_bytes -= g_bytes_get_size(conversion->reply.body);
    return g_hash_table_remove(desk->kept, conversion->id);
}

void xt_desk_tidy(XtDesk *desk)
{
    while (forget_first(desk, &desk->collected, KEPT_AT_MOST) || forget_first(desk, &desk->uncollected, KEPT_AT_MOST))
        continue;
}

static gboolean make_room(XtDesk *desk)
{
    while (g_hash_table_size(desk->kept) >= desk->office->policy->max_results || desk->kept_bytes >= MAX_KEPT_BYTES)
        if (!forget_first(desk, &desk->collected, 0) && !forget_first(desk, &desk->uncollected, KEPT_AT_LEAST))
            return FALSE;
    return TRUE;
}

/* ---- The way of a conversion ---- */

static gboolean hand_over(gpointer data)
{
    Conversion *conversion = data;
    XtDesk *desk = conversion->desk;

    desk->pending--;
    if (conversion->call) {
        xt_call_answer(conversion->call, xt_reply_copy(&conversion->reply));
        conversion_free(conversion);
    } else {
        xt_order_clear(&conversion->order);
        conversion->done_at = g_get_monotonic_time();
        desk->kept_bytes += g_bytes_get_size(conversion->reply.body);
        move_to(conversion, &desk->uncollected);
    }
    return G_SOURCE_REMOVE;
}

static void tell(const XtOffice *office, const char *label, const XtResult *result)
{
    g_autoptr(XtReport) report =
        xt_report_new(office->console, xt_settings_is_on(office->policy->flags, XT_OPTION_JSON));

    xt_report_add_table(report, 0, label, result);
    xt_report_finish(report);
}

/* On a thread of the crew. */
static void convert(gpointer data)
{
    Conversion *conversion = data;
    XtDesk *desk = conversion->desk;
    const XtOffice *office = desk->office;
    const XtOrder *order = &conversion->order;
    g_autoptr(XtResult) result = xt_sync(office->context, order->dataset->request, NULL, NULL);

    xt_board_note_requested(office->board, order->key, result);
    if (xt_report_is_news(result))
        tell(office, order->dataset->label, result);
    conversion->reply = xt_conversion_reply(office->context, order, result, g_atomic_int_get(&desk->is_cut_short));
    xt_listener_post(office->listener, hand_over, conversion);
}

static gboolean prefers_async(const XtCall *call)
{
    const char *header = xt_call_header(call, "Prefer");
    g_auto(GStrv) preferences = g_strsplit(header ? header : "", ",", -1);

    for (char **preference = preferences; *preference; preference++)
        if (g_ascii_strcasecmp(g_strstrip(g_strdelimit(*preference, ";", '\0')), "respond-async") == 0)
            return TRUE;
    return FALSE;
}

static void answer_pending(XtCall *call, const Conversion *conversion)
{
    g_autofree char *location = g_strconcat(XT_CONVERSIONS_PATH "/", conversion->id, NULL);
    g_auto(XtBuffer) body = { 0 };
    XtJsonWriter json = xt_json_writer(&body);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, "conversion-id", conversion->id);
    xt_json_end_object(&json);
    xt_call_add_header(call, "Location", location);
    xt_call_answer(call, xt_reply_new_json(202, &body));
}

static gboolean check_room(XtDesk *desk, XtCall *call, gboolean is_async, GError **error)
{
    gboolean has_room = desk->pending < desk->office->policy->max_queue;

    if (has_room && (!is_async || make_room(desk)))
        return TRUE;
    xt_call_add_header(call, "Retry-After", "1");
    return xt_reject(error, XT_FAULT_BUSY, "%s; try again later",
                     has_room ? "too many results have not been collected" : "the queue is full");
}

gboolean xt_desk_submit(XtDesk *desk, XtCall *call, GError **error)
{
    const XtOffice *office = desk->office;
    g_autoptr(Conversion) conversion = g_new(Conversion, 1);
    gboolean is_async = prefers_async(call);

    *conversion = (Conversion){ .desk = desk, .call = is_async ? NULL : call, .link.data = conversion };
    if (!xt_order_read(&conversion->order, xt_buffer_view(&call->body), office->policy->flags, office->context,
                       error) ||
        !check_room(desk, call, is_async, error))
        return FALSE;
    if (is_async) {
        conversion->id = g_uuid_string_random();
        g_hash_table_insert(desk->kept, conversion->id, conversion);
        xt_call_add_header(call, "Preference-Applied", "respond-async");
        answer_pending(call, conversion);
    }
    desk->pending++;
    xt_crew_add(office->crew, conversion->order.key, TRUE, convert, conversion);
    conversion = NULL;
    return TRUE;
}

gboolean xt_desk_poll(XtDesk *desk, XtCall *call, const char *id, GError **error)
{
    Conversion *conversion = g_hash_table_lookup(desk->kept, id);

    if (!conversion)
        return xt_reject(error, XT_FAULT_NOT_FOUND, "no such conversion is kept; it is safe to request it again");
    set_awaited(conversion, !conversion->done_at);
    if (!conversion->done_at) {
        answer_pending(call, conversion);
        return TRUE;
    }
    if (conversion->queue != &desk->collected)
        move_to(conversion, &desk->collected);
    xt_call_answer(call, xt_reply_copy(&conversion->reply));
    return TRUE;
}

XtDeskLoad xt_desk_load(const XtDesk *desk)
{
    return (XtDeskLoad){ desk->pending, g_hash_table_size(desk->kept), desk->awaited };
}

void xt_desk_cut_short(XtDesk *desk)
{
    g_atomic_int_set(&desk->is_cut_short, TRUE);
    xt_context_cancel(desk->office->context);
}

void xt_desk_free(XtDesk *desk)
{
    g_hash_table_unref(desk->kept);
    g_free(desk);
}
