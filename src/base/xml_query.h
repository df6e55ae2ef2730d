/* C names for pugixml's XPath 1.0. External entities and DTDs are never read. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tr_xml_query tr_xml_query;

typedef enum tr_xml_outcome { TR_XML_DONE, TR_XML_MALFORMED, TR_XML_NO_MEMORY } tr_xml_outcome;

/* Receives a result, whose text is NULL for a node without any. Returns false to stop. */
typedef bool tr_xml_receiver(void *context, const char *text, size_t length);

/* With `wants_nodes`, a run gives each selected node: the texts of its children, joined by commas.
 * Without, it gives the path's value as one string. */
tr_xml_outcome tr_xml_query_new(const char *path, bool wants_nodes, bool drops_prefixes,
                                tr_xml_query **out);

tr_xml_outcome tr_xml_query_run(const tr_xml_query *query, const char *xml, size_t length,
                                tr_xml_receiver *receive, void *context);

void tr_xml_query_free(tr_xml_query *query);

#ifdef __cplusplus
}
#endif
