/* xt-xml.h: a service's reply as a tree. It has no DTDs or namespaces, and its depth and size are bounded. */
#pragma once
#include "xt-arena.h"

typedef struct XtXml XtXml;
struct XtXml {
    const char *name;
    const char *text;              /* "" if it has children */
    const char *const *attributes; /* name, value, ..., NULL */
    const XtXml *first_child, *next;
};

/* Returns: the root, which lives in @arena, or NULL with XT_ERROR_CORRUPT. The message quotes nothing. */
const XtXml *xt_xml_parse(XtArena *arena, XtView text, GError **error);

/* All take NULL for an element, and return NULL for what is not there. @path is names with slashes between them. */
const XtXml *xt_xml_find(const XtXml *element, const char *path);
const char *xt_xml_text(const XtXml *element, const char *path);
const char *xt_xml_attribute(const XtXml *element, const char *name);
/* The next sibling of the same name: `for (e = xt_xml_find(root, "Contents"); e; e = xt_xml_next(e))`. */
const XtXml *xt_xml_next(const XtXml *element);
