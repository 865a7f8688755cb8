#include "cli/files/tags.h"

#include <aifffile.h>
#include <apefooter.h>
#include <attachedpictureframe.h>
#include <cerrno>
#include <fileref.h>
#include <flacfile.h>
#include <id3v2header.h>
#include <mpegfile.h>
#include <tfilestream.h>
#include <tpropertymap.h>
#include <unistd.h>
#include <wavfile.h>
#include <xiphcomment.h>

using namespace TagLib;
using Id3Picture = ID3v2::AttachedPictureFrame;

constexpr unsigned ID3V1_BYTES = 128, MAX_FLAC_BLOCK_BYTES = (1 << 24) - 1;
constexpr std::pair<int, const char *> common_tags[] = {
    {SF_STR_TITLE, "TITLE"},     {SF_STR_ARTIST, "ARTIST"},
    {SF_STR_ALBUM, "ALBUM"},     {SF_STR_DATE, "DATE"},
    {SF_STR_GENRE, "GENRE"},     {SF_STR_TRACKNUMBER, "TRACKNUMBER"},
    {SF_STR_COMMENT, "COMMENT"}, {SF_STR_COPYRIGHT, "COPYRIGHT"},
    {SF_STR_LICENSE, "LICENSE"},
};

/* TagLib goes by a file's name, since its guess from the content can take samples for MP3. */
static const char *name_for(int format)
{
    switch (format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
    case SF_FORMAT_RF64: /* which libsndfile may have left as a WAV */
        return ".wav";
    case SF_FORMAT_AIFF:
        return ".aiff";
    case SF_FORMAT_FLAC:
        return ".flac";
    case SF_FORMAT_MPEG:
        return ".mp3";
    case SF_FORMAT_OGG:
        return (format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS ? ".opus" : ".ogg";
    default:
        return nullptr;
    }
}

struct tagged_file : FileStream {
    const char *suffix;
    FileRef parsed; /* null if TagLib does not know the format */

    tagged_file(int fd, int format, bool is_read_only)
        : FileStream(dup(fd), is_read_only), suffix(name_for(format))
    {
        if (!suffix || !isOpen())
            return;
        off_t decoder_position = lseek(fd, 0, SEEK_CUR);
        bool is_known = !g_str_equal(suffix, ".wav") || RIFF::WAV::File::isSupported(this);
        seek(0);
        if (is_known)
            parsed = FileRef(this, false);
        if (is_read_only)
            lseek(fd, decoder_position, SEEK_SET);
    }

    FileName name() const override
    {
        return suffix;
    }

    template <class Kind> Kind *as() const
    {
        return dynamic_cast<Kind *>(parsed.file());
    }

    ID3v2::Tag *id3() const
    {
        if (auto *mp3 = as<MPEG::File>())
            return mp3->ID3v2Tag(true);
        if (auto *wav = as<RIFF::WAV::File>())
            return wav->ID3v2Tag();
        return as<RIFF::AIFF::File>() ? as<RIFF::AIFF::File>()->tag() : nullptr;
    }

    Ogg::XiphComment *comments() const
    {
        if (auto *flac = as<FLAC::File>())
            return flac->xiphComment(true);
        return parsed.isNull() ? nullptr : dynamic_cast<Ogg::XiphComment *>(parsed.tag());
    }
};

struct tags {
    tagged_file source;
    PropertyMap texts;
    List<FLAC::Picture *> pictures; /* the source's own, unless it has them as ID3 frames */
};

tags *tags_read(SNDFILE *decoder, int fd, int format)
{
    auto *found = new tags{{fd, fd < 0 ? 0 : format, true}, {}, {}};
    if (!found->source.parsed.isNull())
        found->texts = found->source.parsed.file()->properties();
    /* Of a WAV's own tags TagLib would cut a date to its year. */
    auto *wav = found->source.as<RIFF::WAV::File>();
    const PropertyMap exact = wav ? wav->ID3v2Tag()->properties() : found->texts;
    for (auto [kind, name] : common_tags) {
        const char *text = sf_get_string(decoder, kind);
        if (text && *text && !exact.contains(name))
            found->texts[name] =
                String(text, g_utf8_validate(text, -1, nullptr) ? String::UTF8 : String::Latin1);
    }
    if (auto *flac = found->source.as<FLAC::File>())
        found->pictures = flac->pictureList();
    if (auto *comments = found->source.comments())
        found->pictures.append(comments->pictureList());
    return found;
}

void tags_begin(const tags *found, SNDFILE *encoder, int format)
{
    for (auto [kind, name] : common_tags) {
        /* In an MP3 libsndfile would mark UTF-8 as Latin-1. */
        if (found->texts.contains(name) && (format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG)
            sf_set_string(encoder, kind, found->texts[name].toString(", ").toCString(true));
    }
}

template <class To, class From> static To *convert_picture(const From *from)
{
    auto *to = new To;
    to->setType(static_cast<typename To::Type>(from->type()));
    to->setMimeType(from->mimeType());
    to->setDescription(from->description());
    return to;
}

static void fill_id3(const tags *found, ID3v2::Tag *id3)
{
    if (auto *own = found->source.id3()) {
        for (auto *frame : ID3v2::FrameList(own->frameList())) {
            own->removeFrame(frame, false);
            id3->addFrame(frame);
        }
    }
    for (const auto *picture : found->pictures) {
        auto *frame = convert_picture<Id3Picture>(picture);
        frame->setPicture(picture->data());
        id3->addFrame(frame);
    }
    id3->setProperties(found->texts);
}

/* False if a FLAC block would overflow, which TagLib does not notice. */
static bool fill_comments(const tags *found, Ogg::XiphComment *comments, FLAC::File *flac)
{
    comments->setProperties(found->texts);
    unsigned largest = comments->render().size();
    auto add = [&](FLAC::Picture *picture) {
        largest = MAX(largest, picture->render().size());
        flac ? flac->addPicture(picture) : comments->addPicture(picture);
    };
    for (const auto *picture : found->pictures)
        add(new FLAC::Picture(picture->render()));
    if (auto *id3 = found->source.id3()) {
        for (const auto *frame : id3->frameList("APIC")) {
            if (const auto *known = dynamic_cast<const Id3Picture *>(frame)) {
                auto *picture = convert_picture<FLAC::Picture>(known);
                picture->setData(known->picture());
                add(picture);
            }
        }
    }
    return !flac || largest <= MAX_FLAC_BLOCK_BYTES;
}

int tags_finish(tags *found, int fd, int format)
{
    const auto *id3 = found->source.id3();
    if (found->texts.isEmpty() && found->pictures.isEmpty() && (!id3 || id3->isEmpty()))
        return 0;
    tagged_file output(fd, format, false);
    if (!output.id3() && !output.comments())
        return output.suffix && (format & SF_FORMAT_TYPEMASK) != SF_FORMAT_RF64 ? EIO : 0;
    if (output.id3())
        fill_id3(found, output.id3());
    else if (!fill_comments(found, output.comments(), output.as<FLAC::File>()))
        return EFBIG;

    /* TagLib ignores a write that fails, so only errno tells. The seek writes what is buffered. */
    errno = 0;
    auto *wav = output.as<RIFF::WAV::File>();
    bool is_saved = wav ? wav->save(RIFF::WAV::File::ID3v2, File::StripNone) : output.parsed.save();
    output.seek(0);
    return errno || is_saved ? errno : EIO;
}

void tags_free(tags *found)
{
    delete found;
}

void tags_skip_glued(int fd, sf_count_t length, sf_count_t *start, sf_count_t *end)
{
    *start = 0, *end = length;
    ByteVector bytes;
    auto is_at = [&](sf_count_t offset, unsigned size, const char *magic) {
        return pread(fd, bytes.resize(size).data(), size, offset) == size &&
               bytes.startsWith(magic);
    };
    auto ends_in_ape = [&] {
        return is_at(*end - APE::Footer::size(), APE::Footer::size(), "APETAGEX");
    };
    while (is_at(*start, ID3v2::Header::size(), "ID3"))
        *start += ID3v2::Header(bytes).completeTagSize();
    if (!ends_in_ape() && is_at(*end - ID3V1_BYTES, ID3V1_BYTES, "TAG"))
        *end -= ID3V1_BYTES;
    if (ends_in_ape())
        *end -= APE::Footer(bytes).completeTagSize();
    if (*start >= *end) /* they were not tags after all */
        *start = 0, *end = length;
}
