#include "xt-error.h"

GQuark xt_error_quark(void)
{
    return g_quark_from_string("xt-error");
}
