/* xt-remote-settings.h: words for reading a store's settings, of which any may be NULL. */
#pragma once
#include "xt-properties.h"

static inline const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static inline gboolean is(const char *value, const char *word)
{
    return value && g_ascii_strcasecmp(value, word) == 0;
}

/* An empty variable counts as unset. */
static inline const char *from_environment(const char *name)
{
    const char *value = g_getenv(name);

    return value && *value ? value : NULL;
}
