#include "sbk-run/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define QUIET_START_NS SBK_SECOND
#define REDRAW_NS (250 * SBK_MILLISECOND)
#define ERASE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    char step[48];
    uint64_t done, total;
    uint64_t began_ns, drawn_ns;
} progress;

void sbk_progress_set(const char *step, uint64_t done, uint64_t total)
{
    pthread_mutex_lock(&lock);
    if (strncmp(step, progress.step, sizeof progress.step - 1) != 0) {
        sbk_text_copy(progress.step, sizeof progress.step, step);
        sbk_text_make_printable(progress.step);
        progress.began_ns = sbk_monotonic_ns();
    }
    progress.done = done;
    progress.total = total;
    pthread_mutex_unlock(&lock);
}

/* The cursor goes back to the margin, so that a report's next line takes the place of this one. */
static void draw(uint64_t elapsed_ns)
{
    if (progress.total == 0 || progress.done == 0) {
        fprintf(stderr, ERASE "%s: %s\r", progress.step,
                sbk_show_count((double)progress.done).text);
        return;
    }
    const double part = (double)SBK_MIN(progress.done, progress.total) / (double)progress.total;
    const uint64_t left = (uint64_t)SBK_MIN(sbk_seconds(elapsed_ns) * (1 - part) / part + 1, 1e9);
    fprintf(stderr, ERASE "%s: %.0f%%, about %u:%02u:%02u left\r", progress.step, 100 * part,
            (unsigned)(left / 3600), (unsigned)(left / 60 % 60), (unsigned)(left % 60));
}

void sbk_progress_show(void)
{
    const uint64_t now_ns = sbk_monotonic_ns();
    pthread_mutex_lock(&lock);
    if (*progress.step && now_ns > progress.began_ns + QUIET_START_NS &&
        now_ns > progress.drawn_ns + REDRAW_NS && isatty(STDERR_FILENO)) {
        draw(now_ns - progress.began_ns);
        progress.drawn_ns = now_ns;
    }
    pthread_mutex_unlock(&lock);
}

void sbk_progress_end(void)
{
    pthread_mutex_lock(&lock);
    if (progress.drawn_ns)
        fputs(ERASE, stderr);
    progress.drawn_ns = 0;
    *progress.step = '\0';
    pthread_mutex_unlock(&lock);
}
