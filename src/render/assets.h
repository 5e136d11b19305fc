/* The HTML report's style sheet and script, which src/render/embed turns into C
 * at build time. */
#ifndef BINDCHECK_ASSETS_H
#define BINDCHECK_ASSETS_H

struct asset {
    const char *text;
    const char *hash; /* as a content security policy names it: sha256-... */
};

extern const struct asset report_css, report_js;

#endif
