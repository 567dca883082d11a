/* The console's dealings with the session that started it. */
#ifndef SBK_WEB_DESKTOP_H
#define SBK_WEB_DESKTOP_H

#include <sbk/error.h>

/* Closes what was inherited besides the standard three, so that no pipeline waits for us. */
void desktop_close_inherited(void);
/* Goes on in a new session with no terminal; the calling process exits with status 0. */
int desktop_detach(sbk_error *error);
/* Shows a URL in the user's browser, if that can be done. It must hold no secret. */
void desktop_browse(char *url);
/* Collects the browser launchers that have ended. */
void desktop_reap(void);

#endif
