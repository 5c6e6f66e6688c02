/* xt-random.h: chance from the kernel. GLib's generator would not do: processes that were forked from one parent, as
 * Airflow's and Spark's workers are, share its state, and would give their commits and files the same names. */
#pragma once
#include <glib.h>

/* @len: at most 256. */
void xt_random_fill(void *bytes, gsize len);
/* Returns: a number that is at least 0, and below 1. */
double xt_random_fraction(void);
/* Returns: (transfer full): a UUID of version 4, in lower case. */
char *xt_random_uuid(void);
