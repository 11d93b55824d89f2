#ifndef FATINSPECT_SCRIPT_HINT_H
#define FATINSPECT_SCRIPT_HINT_H

/* What to do instead, if a file of unknown format has the name of a script; else NULL. */
const char *script_hint(const char *path);

#endif
