#include "xt-console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "xt-escape.h"

#define PROGRESS_PERIOD (100 * G_TIME_SPAN_MILLISECOND)
#define DEFAULT_COLUMNS 80
#define ERASE_LINE "\r\033[K"

struct XtConsole {
    const char *program;
    int out, err;
    XtLevel level;
    gboolean has_progress, has_colour, reader_may_leave;

    GMutex mutex; /* for the streams and all below */
    gboolean output_failed, reader_has_left;
    gboolean progress_shown;
    gint64 progress_due;
};

void xt_console_prepare_process(void)
{
    /* Otherwise a table's file could get the descriptor of a closed stream, and our messages with it. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            _exit(1);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

XtConsole *xt_console_new(const char *program, int out, int err, XtLevel level)
{
    XtConsole *console = g_new0(XtConsole, 1);
    gboolean is_dumb = g_strcmp0(g_getenv("TERM"), "dumb") == 0;
    const char *no_colour = g_getenv("NO_COLOR");

    *console = (XtConsole){ .program = program, .out = out, .err = err, .level = level };
    console->has_progress = level > XT_LEVEL_ERROR && isatty(err) && !is_dumb;
    console->has_colour = isatty(out) && !is_dumb && !(no_colour && *no_colour);
    g_mutex_init(&console->mutex);
    return console;
}

/* Returns: 0, or the errno of the failure. */
static int write_all(int fd, XtView text)
{
    while (text.len) {
        ssize_t written = write(fd, text.data, text.len);

        if (written >= 0)
            text = xt_view_slice(text, (gsize)written, text.len - (gsize)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int write_locked(XtConsole *console, int fd, XtView text)
{
    if (console->progress_shown)
        write_all(console->err, xt_view_of(ERASE_LINE));
    console->progress_shown = FALSE;
    return write_all(fd, text);
}

static G_GNUC_PRINTF(2, 0) void put_escaped(XtBuffer *out, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);

    xt_escape_terminal(out, xt_view_of(text));
}

void xt_console_write(XtConsole *console, XtView text)
{
    int failure = 0;

    g_mutex_lock(&console->mutex);
    if (!console->output_failed)
        failure = write_locked(console, console->out, text);
    console->output_failed |= failure != 0;
    if (failure == EPIPE && console->reader_may_leave) {
        console->reader_has_left = TRUE;
        failure = 0;
    }
    g_mutex_unlock(&console->mutex);
    if (failure)
        xt_console_say(console, XT_LEVEL_ERROR, NULL, "cannot write to standard output: %s", g_strerror(failure));
}

gboolean xt_console_output_failed(XtConsole *console)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->mutex);

    return console->output_failed;
}

void xt_console_let_reader_leave(XtConsole *console)
{
    console->reader_may_leave = TRUE;
}

gboolean xt_console_reader_has_left(XtConsole *console)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->mutex);

    return console->reader_has_left;
}

gboolean xt_console_is_quiet(const XtConsole *console)
{
    return console->level == XT_LEVEL_ERROR;
}

gboolean xt_console_has_colour(const XtConsole *console)
{
    return console->has_colour;
}

void xt_console_print(XtConsole *console, const char *format, ...)
{
    g_auto(XtBuffer) line = { 0 };
    va_list args;

    if (xt_console_is_quiet(console))
        return;
    va_start(args, format);
    put_escaped(&line, format, args);
    va_end(args);
    xt_buffer_put_byte(&line, '\n');
    xt_console_write(console, xt_buffer_view(&line));
}

static void write_message(XtConsole *console, XtView text)
{
    g_mutex_lock(&console->mutex);
    write_locked(console, console->err, text); /* there is nowhere to report a failure */
    g_mutex_unlock(&console->mutex);
}

void xt_console_say(XtConsole *console, XtLevel level, const char *subject, const char *format, ...)
{
    static const char *const labels[] = {
        [XT_LEVEL_ERROR] = "error: ",
        [XT_LEVEL_WARNING] = "warning: ",
        [XT_LEVEL_NOTE] = "note: ",
        [XT_LEVEL_DETAIL] = "",
    };
    g_auto(XtBuffer) line = { 0 };
    va_list args;

    if (level > console->level)
        return;
    xt_buffer_printf(&line, "%s: %s", console->program, labels[level]);
    if (subject) {
        xt_escape_terminal(&line, xt_view_of(subject));
        xt_buffer_put_text(&line, ": ");
    }
    va_start(args, format);
    put_escaped(&line, format, args);
    va_end(args);
    xt_buffer_put_byte(&line, '\n');
    write_message(console, xt_buffer_view(&line));
}

/* A line that wraps could not be erased. Counting bytes is safe, as no character has fewer bytes than columns. */
static void cut_to_terminal(XtBuffer *line, int fd)
{
    struct winsize size = { 0 };
    gsize room = (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS) - 1;

    if (line->len <= room)
        return;
    while (room && (line->data[room] & 0xc0) == 0x80)
        room--;
    line->len = room;
}

void xt_console_progress(XtConsole *console, const char *format, ...)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->mutex);
    g_auto(XtBuffer) line = { 0 };
    va_list args;

    if (!console->has_progress || g_get_monotonic_time() < console->progress_due)
        return;
    va_start(args, format);
    put_escaped(&line, format, args);
    va_end(args);
    cut_to_terminal(&line, console->err);
    write_locked(console, console->err, xt_buffer_view(&line));
    console->progress_shown = TRUE;
    console->progress_due = g_get_monotonic_time() + PROGRESS_PERIOD;
}

void xt_console_erase_progress(XtConsole *console)
{
    write_message(console, xt_view_of(""));
}

void xt_console_free(XtConsole *console)
{
    xt_console_erase_progress(console);
    g_mutex_clear(&console->mutex);
    g_free(console);
}
