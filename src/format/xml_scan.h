/* Finds the outermost elements of one name in XML text. It knows tags, comments, CDATA and
 * processing instructions, and checks nothing else. */
#pragma once

#include "base/compiler.h"

typedef enum tr_xml_finding {
    TR_XML_ELEMENT,
    TR_XML_NOTHING,
    TR_XML_OPEN_ELEMENT, /* the text ends within an element */
    TR_XML_OPEN_MARKUP,  /* it ends within a comment or the like, or in an element that holds
                            another of its name */
} tr_xml_finding;

/* Looks for the first element that starts before `limit`, in text that starts outside of any
 * markup. `*start` becomes the start of the element or of what is open; for TR_XML_NOTHING, a place
 * at or after `limit` from which to go on. `*end` is set only for an element. */
tr_xml_finding tr_xml_find_element(const char *name, const char *text, size_t length, size_t limit,
                                   size_t *start, size_t *end);
