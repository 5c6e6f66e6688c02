#include "xt-service.h"

#include "xt-assets.h"
#include "xt-gate.h"
#include "xt-metrics.h"
#include "xt-status-page.h"

struct XtService {
    XtOffice office;
    XtDesk *desk;
    GThread *thread;
    gint64 drain_until; /* 0 until it drains */
    gboolean is_overdue, may_end;
};

typedef enum {
    FOR_ANYONE,
    FOR_PEOPLE,
    FOR_PROGRAMS,
} Audience;

typedef struct Route Route;
struct Route {
    const char *method;
    const char *path; /* one that ends in "/{}" takes one more segment */
    Audience audience;
    gboolean (*answer)(XtService *service, const Route *route, XtCall *call, GError **error);
    const char *media_type, *asset;
};

static gboolean check_not_draining(const XtService *service, GError **error)
{
    return !service->drain_until || xt_reject(error, XT_FAULT_DRAINING, "the server is shutting down");
}

static gboolean answer_asset(XtService *service, const Route *route, XtCall *call, GError **error)
{
    xt_call_answer(call, (XtReply){ 200, route->media_type, g_bytes_new_static(route->asset, strlen(route->asset)) });
    return TRUE;
}

static gboolean answer_health(XtService *service, const Route *route, XtCall *call, GError **error)
{
    return check_not_draining(service, error) && answer_asset(service, route, call, error);
}

static gboolean answer_page(XtService *service, const Route *route, XtCall *call, GError **error)
{
    xt_call_answer(call,
                   xt_status_page_reply(service->office.board, xt_desk_load(service->desk), service->drain_until != 0));
    return TRUE;
}

static gboolean answer_metrics(XtService *service, const Route *route, XtCall *call, GError **error)
{
    const XtOffice *office = &service->office;

    xt_call_answer(call,
                   xt_metrics_reply(office->board, xt_desk_load(service->desk), xt_listener_traffic(office->listener)));
    return TRUE;
}

static gboolean answer_order(XtService *service, const Route *route, XtCall *call, GError **error)
{
    return xt_gate_check_body(call, error) && check_not_draining(service, error) &&
           xt_desk_submit(service->desk, call, error);
}

static gboolean answer_poll(XtService *service, const Route *route, XtCall *call, GError **error)
{
    return xt_desk_poll(service->desk, call, strrchr(call->path, '/') + 1, error);
}

static const Route routes[] = {
    { "POST", XT_CONVERSIONS_PATH, FOR_PROGRAMS, answer_order },
    { "POST", XT_CONVERSIONS_PATH "/", FOR_PROGRAMS, answer_order }, /* XTable's server takes that too */
    { "GET", XT_CONVERSIONS_PATH "/{}", FOR_PROGRAMS, answer_poll },
    { "GET", "/healthz", FOR_ANYONE, answer_health, "application/json", "{\"status\":\"ok\"}\n" },
    { "GET", "/metrics", FOR_PEOPLE, answer_metrics },
    { "GET", "/", FOR_PEOPLE, answer_page },
    { "GET", "/status.css", FOR_ANYONE, answer_asset, "text/css", XT_ASSET_STATUS_CSS },
    { "GET", "/status.js", FOR_ANYONE, answer_asset, "text/javascript", XT_ASSET_STATUS_JS },
    { "GET", "/openapi.yaml", FOR_ANYONE, answer_asset, "application/yaml", XT_ASSET_OPENAPI_YAML },
};

/* XTable's specification ends its base URL in a slash, which some clients then double. */
static const Route *find_route(const char *path)
{
    while (g_str_has_prefix(path, "//"))
        path++;
    for (const Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        gsize fixed = strcspn(route->path, "{");

        if (strncmp(path, route->path, fixed) == 0 &&
            (route->path[fixed] ? path[fixed] && !strchr(path + fixed, '/') : !path[fixed]))
            return route;
    }
    return NULL;
}

static gboolean dispatch(XtService *service, XtCall *call, GError **error)
{
    const Route *route = find_route(call->path);

    if (!route)
        return xt_reject(error, XT_FAULT_NOT_FOUND, "there is no such path; /openapi.yaml lists them");
    if (!g_str_equal(route->method, g_str_equal(call->method, "HEAD") ? "GET" : call->method)) {
        xt_call_add_header(call, "Allow", g_str_equal(route->method, "GET") ? "GET, HEAD" : route->method);
        return xt_reject(error, XT_FAULT_METHOD, "this path takes only %s", route->method);
    }
    return (route->audience == FOR_ANYONE ||
            xt_gate_check_caller(service->office.policy, call, route->audience == FOR_PEOPLE, error)) &&
           route->answer(service, route, call, error);
}

static void on_call(XtCall *call, gpointer data)
{
    g_autoptr(GError) error = NULL;

    if (!dispatch(data, call, &error))
        xt_call_answer(call, xt_reply_new_error(error));
}

static void watch_the_time(XtService *service)
{
    xt_desk_tidy(service->desk);
    if (!service->drain_until || service->is_overdue || g_get_monotonic_time() < service->drain_until)
        return;
    service->is_overdue = TRUE;
    xt_desk_cut_short(service->desk);
    xt_console_say(service->office.console, XT_LEVEL_WARNING, NULL,
                   "--drain-timeout is over; any sync in hand is cancelled, and its targets stay readable");
}

static gboolean is_drained(const XtService *service)
{
    XtDeskLoad load = xt_desk_load(service->desk);

    return service->may_end && !load.pending && (!load.awaited || service->is_overdue);
}

static gpointer serve(gpointer data)
{
    XtService *service = data;

    while (!is_drained(service)) {
        xt_listener_step(service->office.listener);
        watch_the_time(service);
    }
    return NULL;
}

XtService *xt_service_start(const XtOffice *office, GError **error)
{
    XtService *service = g_new(XtService, 1);

    *service = (XtService){ *office };
    if (!(service->office.listener = xt_listener_new(office->policy, office->console, on_call, service, error))) {
        g_free(service);
        return NULL;
    }
    xt_console_say(office->console, XT_LEVEL_NOTE, NULL, "listening on %s", xt_listener_url(service->office.listener));
    service->desk = xt_desk_new(&service->office);
    service->thread = g_thread_new("xt-serve", serve, service);
    return service;
}

static gboolean begin_draining(gpointer data)
{
    XtService *service = data;

    service->drain_until = g_get_monotonic_time() + service->office.policy->drain_seconds * G_TIME_SPAN_SECOND;
    xt_console_say(service->office.console, XT_LEVEL_NOTE, NULL, "shutting down; conversions in hand: %u",
                   xt_desk_load(service->desk).pending);
    return G_SOURCE_REMOVE;
}

void xt_service_drain(XtService *service)
{
    xt_listener_post(service->office.listener, begin_draining, service);
}

static gboolean let_end(gpointer data)
{
    ((XtService *)data)->may_end = TRUE;
    return G_SOURCE_REMOVE;
}

void xt_service_finish(XtService *service)
{
    xt_listener_post(service->office.listener, let_end, service);
    g_thread_join(service->thread);
    xt_crew_finish(service->office.crew); /* a thread whose reply is out may still be in xt_listener_post() */
    xt_listener_free(service->office.listener);
    xt_desk_free(service->desk);
    g_free(service);
}
