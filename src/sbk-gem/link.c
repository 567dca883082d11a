#include "link.h"

#include "base/memory.h"

gem_link *gem_link_create(const gem_transport *transport, const gem_address *address,
                          const sbk_gem_options *options)
{
    gem_link *link = sbk_alloc(1, transport->link_size);
    *link = (gem_link){.transport = transport, .address = address, .options = options};
    return link;
}

void gem_link_run(gem_link *link, const char *script)
{
    link->input.size = link->output.size = 0;
    link->input_ends = false;
    link->state = GEM_LINK_BUSY;
    link->awaited = "the remote shell";
    sbk_buffer_append_text(&link->input, script);
    link->transport->start(link);
}

void gem_link_destroy(gem_link *link)
{
    if (!link)
        return;
    link->transport->close(link);
    sbk_buffer_free(&link->input);
    sbk_buffer_free(&link->output);
    sbk_buffer_free(&link->errors);
    free(link);
}
