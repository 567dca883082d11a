#include "s3/xml.h"

#include <ctype.h>
#include <expat.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define MAX_DOCUMENT_BYTES (32 * SBK_MIB)
#define MAX_TOKEN_BYTES SBK_MIB
#define MAX_TEXT_BYTES 8192
#define MAX_DEPTH 16

struct s3_xml {
    XML_Parser parser;
    s3_xml_visitor *visit;
    void *context;
    const char *problem;
    bool started;
    uint64_t total, unparsed;
    unsigned depth;
    char root[64];
    size_t length;
    char text[MAX_TEXT_BYTES + 1];
};

static void refuse(s3_xml *xml, const char *problem)
{
    xml->problem = problem;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    s3_xml *xml = context;
    if (xml->depth == 0)
        sbk_text_copy(xml->root, sizeof xml->root, name);
    if (++xml->depth > MAX_DEPTH)
        refuse(xml, "its elements are nested too deeply");
    xml->length = 0;
    xml->unparsed = 0;
}

static void on_end(void *context, const char *name)
{
    s3_xml *xml = context;
    xml->text[xml->length] = '\0';
    xml->visit(xml->context, xml->depth--, name, xml->text);
    xml->length = 0;
}

static void on_text(void *context, const char *text, int length)
{
    s3_xml *xml = context;
    xml->unparsed = 0;
    /* Directly within the root there is only the padding that keeps a slow reply alive. */
    if (xml->depth < 2)
        return;
    if ((size_t)length > MAX_TEXT_BYTES - xml->length) {
        refuse(xml, "one of its values is longer than 8 KiB");
        return;
    }
    memcpy(xml->text + xml->length, text, (size_t)length);
    xml->length += (size_t)length;
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    refuse(context, "it has a DOCTYPE, as a web page does");
}

s3_xml *s3_xml_new(s3_xml_visitor *visit, void *context)
{
    s3_xml *xml = sbk_alloc(1, sizeof *xml);
    xml->parser = XML_ParserCreate(NULL);
    xml->visit = visit;
    xml->context = context;
    s3_xml_reset(xml);
    return xml;
}

void s3_xml_free(s3_xml *xml)
{
    if (xml)
        XML_ParserFree(xml->parser);
    free(xml);
}

void s3_xml_reset(s3_xml *xml)
{
    xml->problem = XML_ParserReset(xml->parser, NULL) ? NULL : "there is no memory to read it";
    xml->started = false;
    xml->total = xml->unparsed = 0;
    xml->depth = 0;
    xml->root[0] = '\0';
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);
}

const char *s3_xml_feed(s3_xml *xml, const char *data, size_t size, bool last)
{
    xml->total += size;
    if (xml->total > MAX_DOCUMENT_BYTES)
        xml->problem = "it is longer than 32 MiB";
    else if (xml->unparsed > MAX_TOKEN_BYTES)
        xml->problem = "one of its tags is longer than 1 MiB";
    if (xml->problem)
        return xml->problem;

    /* Padding may come even before the declaration, where XML forbids it. */
    for (; !xml->started && size > 0 && isspace((unsigned char)*data); size--)
        data++;
    xml->started |= size > 0;
    xml->unparsed += size;
    if (XML_Parse(xml->parser, data, (int)size, last) != XML_STATUS_OK && !xml->problem)
        xml->problem = XML_ErrorString(XML_GetErrorCode(xml->parser));
    return xml->problem;
}

const char *s3_xml_root(const s3_xml *xml)
{
    return xml->root;
}
