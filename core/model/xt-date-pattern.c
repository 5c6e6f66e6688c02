#include "xt-date-pattern.h"

#include "xt-calendar.h"

/* From the coarsest, so the first four match the time transforms. */
static const char letters[] = "yMdHms";
enum {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    PART_COUNT
};

typedef struct {
    const char *next;
    gboolean quoted;
} Scanner;

/* A run of one pattern letter, or one literal character with a width of 0. */
typedef struct {
    char character;
    guint width;
} Token;

static gboolean next_token(Scanner *scanner, Token *token)
{
    while (scanner->next[0] == '\'' && scanner->next[1] != '\'') {
        scanner->quoted = !scanner->quoted;
        scanner->next++;
    }
    if (*scanner->next == '\0')
        return FALSE;
    *token = (Token){ .character = *scanner->next };
    if (token->character == '\'') {
        scanner->next += 2;
    } else if (scanner->quoted || !g_ascii_isalpha(token->character)) {
        scanner->next++;
    } else {
        const char *word_end = scanner->next;

        while (g_ascii_isalnum(*word_end) || *word_end == '_')
            word_end++;
        /* XTable's users leave the names in `year=yyyy/month=MM` unquoted. */
        if (*word_end == '=') {
            scanner->next++;
            return TRUE;
        }
        for (; *scanner->next == token->character; scanner->next++)
            token->width++;
    }
    return TRUE;
}

gboolean xt_date_pattern_check(const char *pattern, XtTransform transform, GError **error)
{
    Scanner scanner = { pattern };
    guint seen = 0, needed = (2U << (transform - XT_TRANSFORM_YEAR)) - 1;
    Token token;

    while (next_token(&scanner, &token)) {
        const char *letter = strchr(letters, token.character);

        if (token.width == 0)
            continue;
        if (!letter || (token.character == 'y' ? token.width != 4 : token.width > 2))
            return xt_fail(error, XT_ERROR_USAGE,
                           "the date pattern \"%s\" is not supported; use yyyy, MM, dd, HH, mm and ss, and put other "
                           "letters in single quotes",
                           pattern);
        seen |= 1U << (letter - letters);
    }
    if ((seen & needed) != needed)
        return xt_fail(error, XT_ERROR_USAGE, "the date pattern \"%s\" does not determine the %s", pattern,
                       xt_transform_name(transform));
    return TRUE;
}

/* A number takes its pattern's width if another follows directly, and otherwise all the digits that fit its part. */
static gboolean read_number(XtView *text, const Token *token, Scanner rest, gint32 *out)
{
    Token following = { 0 };
    gboolean abuts = next_token(&rest, &following) && following.width > 0;
    gsize longest = abuts ? token->width : MAX(token->width, 2), len = 0;

    for (*out = 0; len < MIN(text->len, longest) && g_ascii_isdigit(text->text[len]); len++)
        *out = *out * 10 + (text->text[len] - '0');
    *text = xt_view_slice(*text, len, text->len - len);
    return len > 0 && (token->character != 'y' || len == 4);
}

gboolean xt_date_pattern_read(const char *pattern, XtView *text, gint64 *micros)
{
    gint32 parts[PART_COUNT] = { [MONTH] = 1, [DAY] = 1 }, days;
    Scanner scanner = { pattern };
    Token token;

    while (next_token(&scanner, &token)) {
        if (token.width > 0) {
            if (!read_number(text, &token, scanner, &parts[strchr(letters, token.character) - letters]))
                return FALSE;
        } else if (text->len > 0 && text->text[0] == token.character) {
            *text = xt_view_slice(*text, 1, text->len - 1);
        } else {
            return FALSE;
        }
    }
    if (!xt_calendar_days((XtDate){ parts[YEAR], parts[MONTH], parts[DAY] }, &days) || parts[HOUR] > 23)
        return FALSE;
    *micros = days * XT_MICROS_PER_DAY + parts[HOUR] * XT_MICROS_PER_HOUR;
    return TRUE;
}
