/* xt-crew.h: threads that take tasks in turn. Safe from several threads. */
#pragma once
#include <glib.h>

typedef struct XtCrew XtCrew;
typedef void (*XtCrewFunc)(gpointer data);

/* Starts up to @size threads, as tasks need them. */
XtCrew *xt_crew_new(guint size);
/* Tasks with one @key (nullable) run one after another, in order, and hold no thread while they wait. Those that are
 * @urgent get every other turn, so neither kind waits for a long queue of the other. */
void xt_crew_add(XtCrew *crew, const char *key, gboolean urgent, XtCrewFunc func, gpointer data);
/* Waits for all tasks, and ends the threads. No task may be added from then on. */
void xt_crew_finish(XtCrew *crew);
/* Finishes first. */
void xt_crew_free(XtCrew *crew);
