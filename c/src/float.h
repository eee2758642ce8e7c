/* ---- Printing floats ---- */

/* A decimal is a whole number, with its lowest digit first. It has room for any
 * double, once that is multiplied by a power of ten. */
#define LAIGE_DIGITS_ 780
typedef struct {
    unsigned char digits[LAIGE_DIGITS_];
    int count;
} laige_decimal_;

/* laige_decimal_of_ gives number * 2^power. For a negative power it gives
 * number * 5^-power, which has the same digits. */
LAIGE_APART_ void laige_decimal_of_(laige_decimal_ *d, uint64_t number, int power) {
    memset(d, 0, sizeof *d);
    for (; number > 0; number /= 10) {
        d->digits[d->count++] = (unsigned char)(number % 10);
    }
    for (int left = abs(power); left > 0;) {
        uint64_t factor = 1, carry = 0;
        for (; left > 0 && factor < UINT64_C(1) << 56; left--) {
            factor *= power < 0 ? 5u : 2u;
        }
        for (int i = 0; i < d->count || carry > 0; i++) {
            carry += d->digits[i] * factor;
            d->digits[i] = (unsigned char)(carry % 10);
            carry /= 10;
            d->count += i == d->count;
        }
    }
}

static inline int laige_compare_decimals_(const laige_decimal_ *a, const laige_decimal_ *b) {
    int i = (a->count > b->count ? a->count : b->count) - 1;
    while (i > 0 && a->digits[i] == b->digits[i]) {
        i--;
    }
    return a->digits[i] - b->digits[i];
}

/* laige_round_decimal_ rounds off the lowest digits. A tie goes to the even digit. */
LAIGE_APART_ void laige_round_decimal_(laige_decimal_ *d, int dropped) {
    bool breaks_tie = d->digits[dropped] % 2 == 1;
    for (int i = 0; i < dropped - 1; i++) {
        breaks_tie = breaks_tie || d->digits[i] != 0;
    }
    bool carry = dropped > 0 && d->digits[dropped - 1] + breaks_tie > 5;
    for (int i = 0; i < dropped; i++) {
        d->digits[i] = 0;
    }
    for (int i = dropped; carry; i++) {
        d->digits[i] = (unsigned char)((d->digits[i] + 1) % 10);
        carry = d->digits[i] == 0;
        d->count += i == d->count;
    }
}

/* laige_print_decimal_ prints the fewest digits that give back mantissa * 2^power.
 * It uses integers alone, because printf follows the locale and the rounding mode
 * that the game has set. At a power of two, the gap to the number below is half as wide. */
static inline void laige_print_decimal_(FILE *out, uint64_t mantissa, int power, bool half_gap) {
    laige_decimal_ low, exact, high, rounded;
    char digits[20];
    int count = 0, slack = mantissa % 2 == 0;
    laige_decimal_of_(&low, 4 * mantissa - (half_gap ? 1 : 2), power - 2);
    laige_decimal_of_(&exact, 4 * mantissa, power - 2);
    laige_decimal_of_(&high, 4 * mantissa + 2, power - 2);
    /* All between low and high reads back as the number, and so do they if its mantissa is even. */
    do {
        rounded = exact;
        laige_round_decimal_(&rounded, exact.count - ++count);
    } while (laige_compare_decimals_(&low, &rounded) >= slack || laige_compare_decimals_(&rounded, &high) >= slack);
    for (int i = 0; i < count; i++) {
        digits[i] = (char)('0' + rounded.digits[rounded.count - 1 - i]);
    }
    int exponent = rounded.count - 1 + (power < 2 ? power - 2 : 0);
    if (exponent < -4 || exponent > 20) {
        fprintf(out, "%.1s%s%.*se%+03d", digits, count > 1 ? "." : "", count - 1, digits + 1, exponent);
    } else if (exponent < 0) {
        fprintf(out, "0.%.*s%.*s", -exponent - 1, "000", count, digits);
    } else if (count <= exponent + 1) {
        fprintf(out, "%.*s%.*s", count, digits, exponent + 1 - count, "00000000000000000000");
    } else {
        fprintf(out, "%.*s.%.*s", exponent + 1, digits, count - exponent - 1, digits + exponent + 1);
    }
}

/* laige_print_float_ goes by the bits, so that -ffast-math hides no NaN and no subnormal. */
static inline void laige_print_float_(FILE *out, uint64_t bits, bool narrow) {
    int fraction_bits = narrow ? 23 : 52, most_exponent = narrow ? 0xff : 0x7ff;
    int exponent = (int)(bits >> fraction_bits) & most_exponent;
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1), sign = UINT64_C(1) << (narrow ? 31 : 63);
    if (exponent == most_exponent && fraction != 0) {
        fprintf(out, "NaN(0x%" PRIx64 ")", bits);
        return;
    }
    fputs(bits & sign ? "-" : "", out);
    bits &= ~sign;
    if (exponent == most_exponent || bits == 0) {
        fputs(bits == 0 ? "0" : "Inf", out);
    } else if (exponent == 0) {
        fprintf(out, "0x%" PRIx64 "p%d", fraction, narrow ? -149 : -1074);
    } else {
        int power = exponent - (narrow ? 150 : 1075);
        laige_print_decimal_(out, fraction | UINT64_C(1) << fraction_bits, power, fraction == 0 && exponent > 1);
    }
}
