#include "fs/codec.h"

#include <strings.h>

static const struct {
    const char *name;
    const char *ending;
    const char *class_name; /* Hadoop's */
} codecs[] = {
    [TR_CODEC_NONE] = {"plain", "", ""},
    [TR_CODEC_GZIP] = {"gzip", ".gz", "GzipCodec"},
    [TR_CODEC_BZIP2] = {"bzip2", ".bz2", "BZip2Codec"},
    [TR_CODEC_DEFLATE] = {"deflate", ".deflate", "DefaultCodec"},
    [TR_CODEC_ZSTD] = {"zstd", ".zst", "ZStandardCodec"},
    [TR_CODEC_SNAPPY] = {"snappy", ".snappy", "SnappyCodec"},
    [TR_CODEC_LZ4] = {"lz4", ".lz4", "Lz4Codec"},
};

static bool ends_with(const char *path, size_t length, const char *ending)
{
    size_t ending_length = strlen(ending);
    return length >= ending_length &&
           memcmp(path + length - ending_length, ending, ending_length) == 0;
}

tr_codec tr_codec_of_path(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    for (tr_codec codec = TR_CODEC_GZIP; codec < TR_LENGTH(codecs); codec++) {
        if (ends_with(path, length, codecs[codec].ending))
            return codec;
    }
    return ends_with(path, length, ".bz") ? TR_CODEC_BZIP2 : TR_CODEC_NONE;
}

const char *tr_codec_ending(tr_codec codec)
{
    return codecs[codec].ending;
}

const char *tr_codec_name(tr_codec codec)
{
    return codecs[codec].name;
}

static tr_status find_class(tr_task *task, const char *class_name, tr_codec *out)
{
    const char *last_dot = strrchr(class_name, '.');
    const char *name = last_dot ? last_dot + 1 : class_name;
    if (strcmp(name, "DeflateCodec") == 0)
        name = codecs[TR_CODEC_DEFLATE].class_name;
    for (*out = TR_CODEC_GZIP; *out < TR_LENGTH(codecs); ++*out) {
        if (strcmp(name, codecs[*out].class_name) == 0 || strcasecmp(name, codecs[*out].name) == 0)
            return TR_OK;
    }
    return TR_FAIL(task,
                   "the compression codec '%s' is not supported; use GzipCodec, BZip2Codec, "
                   "DefaultCodec, ZStandardCodec, SnappyCodec or Lz4Codec",
                   class_name);
}

/* Hadoop has renamed its properties, and takes both names. */
static const char *get_either(const tr_name_map *properties, const char *name, const char *old_name)
{
    const char *value = tr_name_map_get(properties, name);
    return value ? value : tr_name_map_get(properties, old_name);
}

static bool is_true(const char *value)
{
    return value && strcasecmp(value, "true") == 0;
}

/* As in PigStorage, Pig's properties come before the ending, and that before Hadoop's. */
tr_status tr_codec_for_output(tr_task *task, const tr_name_map *properties, const char *path,
                              tr_codec *out)
{
    bool pig_asks = is_true(tr_name_map_get(properties, "output.compression.enabled"));
    const char *pig_class = tr_name_map_get(properties, "output.compression.codec");
    if (pig_asks && pig_class)
        return find_class(task, pig_class, out);

    *out = tr_codec_of_path(path);
    bool hadoop_asks = is_true(get_either(properties, "mapreduce.output.fileoutputformat.compress",
                                          "mapred.output.compress"));
    if (*out != TR_CODEC_NONE || !(pig_asks || hadoop_asks))
        return TR_OK;
    const char *hadoop_class =
        get_either(properties, "mapreduce.output.fileoutputformat.compress.codec",
                   "mapred.output.compression.codec");
    return find_class(task, hadoop_class ? hadoop_class : "DefaultCodec", out);
}
