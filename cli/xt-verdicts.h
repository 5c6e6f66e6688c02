/* xt-verdicts.h: a verification, as lines for people. */
#pragma once
#include "xt-console.h"
#include "xtkit.h"

/* The formats side by side on standard output, and below them what is wrong with each and the remedy. */
void xt_verdicts_print(XtConsole *console, const XtVerification *verification);
/* Only what is wrong, as errors. @label (nullable) names the table. */
void xt_verdicts_say_faults(XtConsole *console, const char *label, const XtVerification *verification);
