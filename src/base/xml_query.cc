#include "base/xml_query.h"

#include <cstring>
#include <new>
#include <pugixml.hpp>
#include <string>

struct tr_xml_query {
    pugi::xpath_query path;
    bool wants_nodes;
    bool drops_prefixes;
};

namespace
{

template <typename Named> void drop_prefix(Named named)
{
    const char *colon = std::strchr(named.name(), ':');
    if (colon && std::strncmp(named.name(), "xml", 3) != 0)
        named.set_name(std::string(colon + 1).c_str());
}

struct prefix_dropper : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node &node) override
    {
        drop_prefix(node);
        for (const pugi::xml_attribute attribute : node.attributes())
            drop_prefix(attribute);
        return true;
    }
};

/* Of a child element, Pig's XPathAll takes only the text before that element's own children. */
bool give_node(const pugi::xpath_node &found, tr_xml_receiver *receive, void *context)
{
    std::string text = found.node().empty() ? found.attribute().value() : found.node().value();
    bool has_text = found.node().type() != pugi::node_element;
    for (const pugi::xml_node child : found.node().children()) {
        const pugi::xml_node holder =
            child.type() == pugi::node_element ? child.first_child() : child;
        if (!holder.empty()) {
            text.append(has_text ? ", " : "").append(holder.value());
            has_text = true;
        }
    }
    return receive(context, has_text ? text.data() : nullptr, text.size());
}

} // namespace

tr_xml_outcome tr_xml_query_new(const char *path, bool wants_nodes, bool drops_prefixes,
                                tr_xml_query **out)
try {
    *out = new tr_xml_query{pugi::xpath_query(path), wants_nodes, drops_prefixes};
    return TR_XML_DONE;
} catch (const pugi::xpath_exception &) {
    return TR_XML_MALFORMED;
} catch (const std::bad_alloc &) {
    return TR_XML_NO_MEMORY;
}

tr_xml_outcome tr_xml_query_run(const tr_xml_query *query, const char *xml, size_t length,
                                tr_xml_receiver *receive, void *context)
try {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(
        xml, length, pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
    if (!parsed)
        return parsed.status == pugi::status_out_of_memory ? TR_XML_NO_MEMORY : TR_XML_MALFORMED;
    prefix_dropper dropper;
    if (query->drops_prefixes && std::memchr(xml, ':', length) != nullptr)
        document.traverse(dropper);
    if (!query->wants_nodes) {
        std::string text = query->path.evaluate_string(document);
        receive(context, text.data(), text.size());
        return TR_XML_DONE;
    }
    pugi::xpath_node_set nodes = query->path.evaluate_node_set(document);
    nodes.sort();
    for (const pugi::xpath_node &node : nodes) {
        if (!give_node(node, receive, context))
            break;
    }
    return TR_XML_DONE;
} catch (const pugi::xpath_exception &) {
    return TR_XML_MALFORMED;
} catch (const std::bad_alloc &) {
    return TR_XML_NO_MEMORY;
}

void tr_xml_query_free(tr_xml_query *query)
{
    delete query;
}
