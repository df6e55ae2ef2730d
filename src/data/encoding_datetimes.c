/* Datetimes in a block: the milliseconds, the zone numbers, then the name of each named zone in the
 * order of first use, since the numbers of those hold for one process only. */
#include "data/datetime.h"
#include "data/encoding_parts.h"

enum { ZONE_COUNT = 1 << TR_ZONE_BITS, NAMED_ZONE_COUNT = ZONE_COUNT - TR_ZONE_FIRST_NAMED };

/* Returns the highest zone. */
TR_KERNEL tr_zone take_apart(const int64_t *restrict datetimes, size_t count,
                             int64_t *restrict millis, tr_zone *restrict zones)
{
    tr_zone highest = 0;
    for (size_t i = 0; i < count; i++) {
        millis[i] = tr_datetime_millis(datetimes[i]);
        zones[i] = tr_datetime_zone(datetimes[i]);
        highest = zones[i] > highest ? zones[i] : highest;
    }
    return highest;
}

static tr_status write_names(tr_block_writer *writer, const tr_zone *zones, uint32_t count)
{
    bool *is_written = TR_SCRATCH_ZEROED(writer->task, bool, NAMED_ZONE_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        if (zones[i] < TR_ZONE_FIRST_NAMED || is_written[zones[i] - TR_ZONE_FIRST_NAMED])
            continue;
        is_written[zones[i] - TR_ZONE_FIRST_NAMED] = true;
        const char *name = tr_zone_name(zones[i]);
        TR_TRY(tr_put_varint(writer, strlen(name)));
        TR_TRY(tr_buffer_append(writer->out, name, strlen(name)));
    }
    return TR_OK;
}

tr_status tr_encode_datetimes(tr_block_writer *writer, const tr_vec *datetimes)
{
    uint32_t count = datetimes->count;
    int64_t *millis = TR_SCRATCH(writer->task, int64_t, count);
    tr_zone *zones = TR_SCRATCH(writer->task, tr_zone, count);
    bool has_names = take_apart(datetimes->longs, count, millis, zones) >= TR_ZONE_FIRST_NAMED;
    TR_TRY(tr_encode_integers(writer, sizeof *millis, millis, count));
    TR_TRY(tr_encode_integers(writer, sizeof *zones, zones, count));
    return has_names ? write_names(writer, zones, count) : TR_OK;
}

static tr_status read_name(tr_block_reader *reader, tr_zone *out)
{
    uint64_t length;
    const char *name;
    TR_TRY(tr_get_varint(reader, TR_ZONE_NAME_BYTES, &length));
    TR_TRY(tr_get_bytes(reader, length, &name));
    if (tr_zone_find_named(name, length, out))
        return TR_OK;
    /* The machine's own zone need not be in the database. */
    *out = tr_zone_default();
    const char *default_name = tr_zone_name(*out);
    if (default_name && strlen(default_name) == length && memcmp(default_name, name, length) == 0)
        return TR_OK;
    return TR_FAIL(reader->task, "%s: the time zone '%.*s' is unknown on this machine",
                   reader->origin, (int)length, name);
}

/* Changes the writer's numbers of named zones to this process's. */
static tr_status renumber_zones(tr_block_reader *reader, uint32_t count, tr_zone *zones)
{
    uint16_t *own_zones = NULL; /* each plus 1, and 0 until its name is read */
    for (uint32_t i = 0; i < count; i++) {
        if (zones[i] < TR_ZONE_FIRST_NAMED)
            continue;
        if (!own_zones)
            own_zones = TR_SCRATCH_ZEROED(reader->task, uint16_t, NAMED_ZONE_COUNT);
        uint16_t *own = &own_zones[zones[i] - TR_ZONE_FIRST_NAMED];
        if (*own == 0) {
            tr_zone zone;
            TR_TRY(read_name(reader, &zone));
            *own = (uint16_t)(zone + 1);
        }
        zones[i] = *own - 1U;
    }
    return TR_OK;
}

tr_status tr_decode_datetimes(tr_block_reader *reader, tr_vec *datetimes)
{
    uint32_t count = datetimes->count;
    int64_t *words = datetimes->longs;
    tr_zone *zones;
    TR_TRY(tr_decode_integers(reader, sizeof *words, count, words));
    TR_TRY(tr_decode_codes(reader, count, ZONE_COUNT, &zones));
    TR_TRY(renumber_zones(reader, count, zones));
    for (size_t i = 0; i < count; i++)
        words[i] = tr_datetime_make(words[i], zones[i]);
    return TR_OK;
}
