/* Both directions multiply by the leading 128 bits of a power of ten. Printing follows the method of Giulietti's
 * "The Schubfach way to render doubles". */
#include "xt-float.h"

#include "xt-int128.h"

#define MIN_POWER (-326) /* 19 digits times a smaller power is no normal double */
#define MAX_POWER 324    /* scales the smallest double up to one digit */
#define LIMBS 16         /* holds 5^MAX_POWER, and leaves more than 128 bits when divided by 5^-MIN_POWER */

/* Big integers are arrays of limbs, the most significant first. */
static void multiply_by_five(guint64 limbs[LIMBS])
{
    XtUInt128 carry = 0;

    for (int i = LIMBS - 1; i >= 0; i--) {
        carry += (XtUInt128)limbs[i] * 5;
        limbs[i] = (guint64)carry;
        carry >>= 64;
    }
}

static void divide_by_five(guint64 limbs[LIMBS])
{
    XtUInt128 rest = 0;

    for (int i = 0; i < LIMBS; i++) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (guint64)(rest / 5);
        rest %= 5;
    }
}

/* Rounded up. Powers of five are odd and their inverses never end, so whatever is cut off is above zero. */
static XtUInt128 leading_bits(const guint64 limbs[LIMBS])
{
    int top = 0, shift;
    guint64 second, third;

    while (top < LIMBS - 1 && limbs[top] == 0)
        top++;
    shift = __builtin_clzll(limbs[top]);
    second = top + 1 < LIMBS ? limbs[top + 1] : 0;
    third = top + 2 < LIMBS ? limbs[top + 2] : 0;
    return (((XtUInt128)limbs[top] << 64 | second) << shift | (XtUInt128)third << shift >> 64) + (top + 2 < LIMBS);
}

/* 10^n and 5^n differ by a power of two, so they have the same leading bits. */
static void fill_powers(XtUInt128 *powers)
{
    guint64 rising[LIMBS] = { [LIMBS - 1] = 1 };
    guint64 falling[LIMBS] = { [0] = 1 };

    for (int n = 0; n <= MAX_POWER; n++) {
        powers[n - MIN_POWER] = leading_bits(rising);
        multiply_by_five(rising);
    }
    for (int n = -1; n >= MIN_POWER; n--) {
        divide_by_five(falling);
        powers[n - MIN_POWER] = leading_bits(falling);
    }
}

/* 10^@n, scaled by a power of two so that its top bit is set. */
static XtUInt128 power_of_ten(int n)
{
    static XtUInt128 powers[MAX_POWER - MIN_POWER + 1];
    static gsize filled;

    if (g_once_init_enter(&filled)) {
        fill_powers(powers);
        g_once_init_leave(&filled, 1);
    }
    return powers[n - MIN_POWER];
}

/* Fixed-point logarithms, exact over the range of a double. */
static int floor_log2_of_pow10(int n)
{
    return (n * 1741647) >> 19;
}

static int floor_log10_of_pow2(int n, gboolean three_quarters)
{
    return (n * 1262611 - (three_quarters ? 524031 : 0)) >> 22;
}

/* The top 128 bits of the 192-bit product. */
static XtUInt128 multiply_high(XtUInt128 power, guint64 factor)
{
    return (power >> 64) * factor + ((XtUInt128)(guint64)power * factor >> 64);
}

/* The top 64 bits, made odd if the true product has a fraction, so that comparisons with even numbers stay exact. */
static guint64 multiply_to_odd(XtUInt128 power, guint64 factor)
{
    XtUInt128 product = multiply_high(power, factor);

    return (guint64)(product >> 64) | ((guint64)product > 1);
}

/* All three are in quarters of the unit 10^@exponent. The span from @low to @high reads back as the value. It holds
 * at least one multiple of the unit, and at most one multiple of ten units. */
static XtFloatDecimal choose_digits(guint64 low, guint64 value, guint64 high, int exponent)
{
    guint64 units = value / 4, tens = units / 10, middle = 4 * units + 2;
    gboolean below = low <= 40 * tens, above = 40 * (tens + 1) <= high;

    if (tens > 0 && below != above)
        return (XtFloatDecimal){ tens + (guint64)above, exponent + 1 };
    below = low <= 4 * units;
    above = 4 * (units + 1) <= high;
    if (below == above)
        above = value > middle || (value == middle && units % 2);
    return (XtFloatDecimal){ units + (guint64)above, exponent };
}

XtFloatDecimal xt_float_shortest(XtFloatFormat format, guint64 bits)
{
    guint64 hidden = (guint64)1 << format.fraction_bits, fraction = bits & (hidden - 1);
    int biased = (int)(bits >> format.fraction_bits);
    guint64 quarters = 4 * (biased ? hidden | fraction : fraction);
    int binary = MAX(biased, 1) - format.bias - format.fraction_bits;
    gboolean lopsided = fraction == 0 && biased > 1; /* the value below is half as far away as the one above */
    guint64 open = fraction & 1;                     /* ties go to even, so an odd value does not own its ends */
    int exponent = floor_log10_of_pow2(binary, lopsided);
    int shift = binary + floor_log2_of_pow10(-exponent) + 1;
    XtUInt128 power = power_of_ten(-exponent);

    return choose_digits(multiply_to_odd(power, (quarters - (lopsided ? 1 : 2)) << shift) + open,
                         multiply_to_odd(power, quarters << shift),
                         multiply_to_odd(power, (quarters + 2) << shift) - open, exponent);
}

gboolean xt_float_nearest(XtFloatFormat format, XtFloatDecimal decimal, guint64 *bits)
{
    int zeros = __builtin_clzll(decimal.digits), top, dropped, biased;
    XtUInt128 product, half, rest;

    if (decimal.exponent < MIN_POWER || decimal.exponent > MAX_POWER)
        return FALSE;
    /* The power was rounded up and the product down, so this is off by less than one. */
    product = multiply_high(power_of_ten((int)decimal.exponent), decimal.digits << zeros);
    top = 126 + (int)(product >> 127);
    dropped = top - format.fraction_bits;
    half = (XtUInt128)1 << (dropped - 1);
    rest = product & (2 * half - 1);
    biased = top - 63 - zeros + floor_log2_of_pow10((int)decimal.exponent) + format.bias;
    if (rest == half || biased < 1 || biased >= 2 * format.bias)
        return FALSE;
    /* The hidden bit adds the last one to the exponent, and so does a carry out of the fraction. */
    *bits = ((guint64)(biased - 1) << format.fraction_bits) + (guint64)(product >> dropped) + (rest > half);
    return TRUE;
}
