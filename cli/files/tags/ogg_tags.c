#include "cli/files/tags/ogg_tags.h"

#include "cli/files/tags/comments.h"

#include <ogg/ogg.h>
#include <string.h>

#define READ_BYTES 4096
#define PAGE_NUMBER_OFFSET 18
#define VORBIS_MARK "\3vorbis"
#define OPUS_MARK "OpusTags"

/* Vorbis has a third header packet, with its code books. */
enum { DESCRIPTION_PACKET, COMMENT_PACKET, BOOKS_PACKET };

/* Takes a stream's first bytes apart. */
struct unpacker {
    ogg_sync_state pages;
    ogg_stream_state packets;
};

struct ogg_retagger {
    struct byte_sink *sink;
    GPtrArray *comments;
    struct unpacker encoded;
    ogg_stream_state headers;
    bool has_headers;
};

static void unpacker_init(struct unpacker *unpacker)
{
    ogg_sync_init(&unpacker->pages);
    ogg_stream_init(&unpacker->packets, 0);
}

static void unpacker_clear(struct unpacker *unpacker)
{
    ogg_stream_clear(&unpacker->packets);
    ogg_sync_clear(&unpacker->pages);
}

static void unpacker_feed(struct unpacker *unpacker, const void *bytes, long count)
{
    memcpy(ogg_sync_buffer(&unpacker->pages, count), bytes, count);
    ogg_sync_wrote(&unpacker->pages, count);
}

static bool unpacker_next(struct unpacker *unpacker, ogg_packet *packet)
{
    for (ogg_page page; ogg_stream_packetout(&unpacker->packets, packet) != 1;) {
        if (ogg_sync_pageout(&unpacker->pages, &page) != 1)
            return false;
        if (unpacker->packets.packetno == 0 && ogg_page_bos(&page))
            ogg_stream_reset_serialno(&unpacker->packets, ogg_page_serialno(&page));
        ogg_stream_pagein(&unpacker->packets, &page);
    }
    return true;
}

static bool is_opus(const ogg_packet *comment_packet)
{
    return comment_packet->bytes > 0 && comment_packet->packet[0] == OPUS_MARK[0];
}

GPtrArray *ogg_tags_read(const struct byte_source *source)
{
    GPtrArray *comments = g_ptr_array_new_with_free_func(g_free);
    struct unpacker unpacker;
    unpacker_init(&unpacker);
    ogg_packet packet = {0};
    for (sf_count_t at = source->start; packet.packetno < COMMENT_PACKET;) {
        if (unpacker_next(&unpacker, &packet))
            continue;
        char bytes[READ_BYTES];
        long count = MIN(source->end - at, READ_BYTES);
        if (count == 0 || !byte_source_peek(source, at, bytes, count))
            break;
        unpacker_feed(&unpacker, bytes, count);
        at += count;
    }
    if (packet.packetno == COMMENT_PACKET) {
        long mark = (long)strlen(is_opus(&packet) ? OPUS_MARK : VORBIS_MARK);
        if (packet.bytes > mark)
            comments_unpack(packet.packet + mark, packet.bytes - mark, comments);
    }
    unpacker_clear(&unpacker);
    return comments;
}

static void write_page(struct byte_sink *sink, const ogg_page *page)
{
    byte_sink_write(sink, page->header, page->header_len);
    byte_sink_write(sink, page->body, page->body_len);
}

static void pass_header(struct ogg_retagger *retagger, ogg_packet packet)
{
    g_autoptr(GByteArray) replacement = g_byte_array_new();
    retagger->has_headers = packet.packetno == BOOKS_PACKET;
    if (packet.packetno == DESCRIPTION_PACKET)
        ogg_stream_reset_serialno(&retagger->headers, (int)retagger->encoded.packets.serialno);
    if (packet.packetno == COMMENT_PACKET) {
        retagger->has_headers = is_opus(&packet);
        const char *mark = is_opus(&packet) ? OPUS_MARK : VORBIS_MARK;
        g_byte_array_append(replacement, (const guint8 *)mark, strlen(mark));
        comments_pack(retagger->comments, replacement);
        if (!is_opus(&packet))
            g_byte_array_append(replacement, &(guint8){1}, 1); /* the framing bit */
        packet.packet = replacement->data;
        packet.bytes = replacement->len;
    }
    packet.granulepos = 0;
    ogg_stream_packetin(&retagger->headers, &packet);
    for (ogg_page page; ogg_stream_flush(&retagger->headers, &page);)
        write_page(retagger->sink, &page);
}

/* The samples start on a page of their own, so their pages need only new numbers. */
static void rewrite(void *context, const void *bytes, sf_count_t count)
{
    struct ogg_retagger *retagger = context;
    unpacker_feed(&retagger->encoded, bytes, count);
    for (ogg_packet packet; !retagger->has_headers && unpacker_next(&retagger->encoded, &packet);)
        pass_header(retagger, packet);
    for (ogg_page page;
         retagger->has_headers && ogg_sync_pageout(&retagger->encoded.pages, &page) == 1;) {
        guint32 number = retagger->headers.pageno++;
        memcpy(page.header + PAGE_NUMBER_OFFSET, &(guint32){GUINT32_TO_LE(number)}, sizeof number);
        ogg_page_checksum_set(&page);
        write_page(retagger->sink, &page);
    }
}

struct ogg_retagger *ogg_retagger_attach(GPtrArray *comments, struct byte_sink *sink)
{
    struct ogg_retagger *retagger = g_new0(struct ogg_retagger, 1);
    retagger->sink = sink;
    retagger->comments = g_ptr_array_ref(comments);
    unpacker_init(&retagger->encoded);
    ogg_stream_init(&retagger->headers, 0);
    sink->rewrite = rewrite;
    sink->rewriter = retagger;
    return retagger;
}

void ogg_retagger_free(struct ogg_retagger *retagger)
{
    retagger->sink->rewrite = NULL;
    ogg_stream_clear(&retagger->headers);
    unpacker_clear(&retagger->encoded);
    g_ptr_array_unref(retagger->comments);
    g_free(retagger);
}
