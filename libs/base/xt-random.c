#include "xt-random.h"

#include <errno.h>
#include <sys/random.h>

void xt_random_fill(void *bytes, gsize len)
{
    ssize_t filled;

    do
        filled = getrandom(bytes, len, 0);
    while (filled < 0 && errno == EINTR);
    if (filled != (ssize_t)len) { /* a sandbox may forbid the call; a new generator is seeded from /dev/urandom */
        g_autoptr(GRand) generator = g_rand_new();

        for (gsize i = 0; i < len; i++)
            ((guint8 *)bytes)[i] = (guint8)g_rand_int(generator);
    }
}

double xt_random_fraction(void)
{
    guint32 bits = 0;

    xt_random_fill(&bits, sizeof bits);
    return bits / (G_MAXUINT32 + 1.0);
}

char *xt_random_uuid(void)
{
    guint16 parts[8] = { 0 };

    xt_random_fill(parts, sizeof parts);
    return g_strdup_printf("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", parts[0], parts[1], parts[2], parts[3] & 0xfff,
                           0x8000 | (parts[4] & 0x3fff), parts[5], parts[6], parts[7]);
}
