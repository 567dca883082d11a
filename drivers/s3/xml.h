/* Reads an XML reply as it arrives, in bounded memory. */
#ifndef S3_XML_H
#define S3_XML_H

#include <stdbool.h>
#include <stddef.h>

/* Called at the end of each element. The root has depth 1. `text` may be changed. */
typedef void s3_xml_visitor(void *context, unsigned depth, const char *name, char *text);

typedef struct s3_xml s3_xml;

s3_xml *s3_xml_new(s3_xml_visitor *visit, void *context);
void s3_xml_free(s3_xml *xml);
/* Starts on another document. */
void s3_xml_reset(s3_xml *xml);
/* Returns NULL, or what is wrong with the document. */
const char *s3_xml_feed(s3_xml *xml, const char *data, size_t size, bool last);
/* The name of the root element; empty until it has been seen. */
const char *s3_xml_root(const s3_xml *xml);

#endif
