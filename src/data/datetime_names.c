#include "data/datetime_names.h"

enum { SHORT_NAME_BYTES = 3 };

static const char *const eras[] = {"BC", "AD", "BCE", "CE", NULL};
static const char *const half_days[] = {"AM", "PM", NULL};
static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};
static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                     "June",     "July",     "August", "September", "October",
                                     "November", "December", NULL};

/* From the field's least value on. Names past its greatest are other spellings, in the same
 * order. */
static const char *const *const names[TR_TIME_FIELD_COUNT] = {
    [TR_TIME_ERA] = eras,
    [TR_TIME_MONTH] = months,
    [TR_TIME_WEEKDAY] = weekdays,
    [TR_TIME_HALF_DAY] = half_days,
};

char *tr_print_time_name(const tr_pattern_step *step, int32_t value, char *out)
{
    const char *name = names[step->field][value - step->least];
    size_t limit = step->width >= TR_FULL_NAME_WIDTH ? SIZE_MAX : SHORT_NAME_BYTES;
    for (size_t i = 0; i < limit && name[i]; i++)
        *out++ = name[i];
    return out;
}

/* How many bytes of `name` the text starts with, in one of the three allowed spellings. */
static size_t match_name(const tr_cursor *cursor, const char *name)
{
    const char *text = cursor->at;
    size_t available = (size_t)(cursor->end - text);
    if (available < 2 || (text[0] | 0x20) != (name[0] | 0x20))
        return 0;
    char lower_bit = (char)(text[0] & 0x20);
    bool is_as_printed = !lower_bit && text[1] == name[1];
    size_t length = 1;
    while (length < available && name[length] &&
           text[length] == (is_as_printed ? name[length] : (name[length] & ~0x20) | lower_bit))
        length++;
    if (!name[length])
        return length;
    return length >= SHORT_NAME_BYTES ? SHORT_NAME_BYTES : 0;
}

bool tr_scan_time_name(tr_cursor *cursor, const tr_pattern_step *step, int32_t *value)
{
    size_t longest = 0;
    for (int32_t i = 0; names[step->field][i]; i++) {
        size_t length = match_name(cursor, names[step->field][i]);
        if (length > longest) {
            longest = length;
            *value = step->least + i % (step->most - step->least + 1);
        }
    }
    cursor->at += longest;
    return longest > 0;
}

/* An abbreviation may mean several things, which the offset tells apart. */
static const struct {
    const char *abbreviation;
    int32_t offset_minutes;
    const char *name;
} full_zone_names[] = {
    {"UTC", 0, "Coordinated Universal Time"},
    {"GMT", 0, "Greenwich Mean Time"},
    {"EST", -300, "Eastern Standard Time"},
    {"EDT", -240, "Eastern Daylight Time"},
    {"CST", -360, "Central Standard Time"},
    {"CDT", -300, "Central Daylight Time"},
    {"MST", -420, "Mountain Standard Time"},
    {"MDT", -360, "Mountain Daylight Time"},
    {"PST", -480, "Pacific Standard Time"},
    {"PDT", -420, "Pacific Daylight Time"},
    {"AKST", -540, "Alaska Standard Time"},
    {"AKDT", -480, "Alaska Daylight Time"},
    {"HST", -600, "Hawaii-Aleutian Standard Time"},
    {"HDT", -540, "Hawaii-Aleutian Daylight Time"},
    {"AST", -240, "Atlantic Standard Time"},
    {"ADT", -180, "Atlantic Daylight Time"},
    {"NST", -210, "Newfoundland Standard Time"},
    {"NDT", -150, "Newfoundland Daylight Time"},
    {"BST", 60, "British Summer Time"},
    {"IST", 60, "Irish Standard Time"},
    {"WET", 0, "Western European Standard Time"},
    {"WEST", 60, "Western European Summer Time"},
    {"CET", 60, "Central European Standard Time"},
    {"CEST", 120, "Central European Summer Time"},
    {"EET", 120, "Eastern European Standard Time"},
    {"EEST", 180, "Eastern European Summer Time"},
    {"MSK", 180, "Moscow Standard Time"},
    {"WAT", 60, "West Africa Standard Time"},
    {"CAT", 120, "Central Africa Time"},
    {"SAST", 120, "South Africa Standard Time"},
    {"EAT", 180, "East Africa Time"},
    {"IST", 120, "Israel Standard Time"},
    {"IDT", 180, "Israel Daylight Time"},
    {"PKT", 300, "Pakistan Standard Time"},
    {"IST", 330, "India Standard Time"},
    {"WIB", 420, "Western Indonesia Time"},
    {"CST", 480, "China Standard Time"},
    {"HKT", 480, "Hong Kong Standard Time"},
    {"JST", 540, "Japan Standard Time"},
    {"KST", 540, "Korean Standard Time"},
    {"AWST", 480, "Australian Western Standard Time"},
    {"ACST", 570, "Australian Central Standard Time"},
    {"ACDT", 630, "Australian Central Daylight Time"},
    {"AEST", 600, "Australian Eastern Standard Time"},
    {"AEDT", 660, "Australian Eastern Daylight Time"},
    {"NZST", 720, "New Zealand Standard Time"},
    {"NZDT", 780, "New Zealand Daylight Time"},
};

const char *tr_zone_period_name(const tr_zone_period *period, bool is_full)
{
    if (!is_full)
        return tr_is_letter(period->abbreviation[0]) ? period->abbreviation : NULL;
    for (size_t i = 0; i < TR_LENGTH(full_zone_names); i++) {
        if (full_zone_names[i].offset_minutes * TR_MINUTE_MILLIS == period->offset_millis &&
            strcmp(full_zone_names[i].abbreviation, period->abbreviation) == 0)
            return full_zone_names[i].name;
    }
    return NULL;
}

bool tr_scan_zone_name(tr_cursor *cursor, tr_zone *out)
{
    /* Each stands for a region, so "PST" in July is summer time. */
    static const char *const regions[][2] = {
        {"UTC", "UTC"},
        {"UT", "UTC"},
        {"GMT", "UTC"},
        {"EST", "America/New_York"},
        {"EDT", "America/New_York"},
        {"CST", "America/Chicago"},
        {"CDT", "America/Chicago"},
        {"MST", "America/Denver"},
        {"MDT", "America/Denver"},
        {"PST", "America/Los_Angeles"},
        {"PDT", "America/Los_Angeles"},
    };
    for (size_t i = 0; i < TR_LENGTH(regions); i++) {
        size_t length = strlen(regions[i][0]);
        if ((size_t)(cursor->end - cursor->at) >= length &&
            memcmp(cursor->at, regions[i][0], length) == 0 &&
            tr_zone_find_named(regions[i][1], strlen(regions[i][1]), out)) {
            cursor->at += length;
            return true;
        }
    }
    return false;
}

bool tr_scan_zone_id(tr_cursor *cursor, tr_zone *out)
{
    size_t limit = tr_min((size_t)(cursor->end - cursor->at), TR_ZONE_NAME_BYTES);
    size_t length = 0;
    while (length < limit && tr_is_zone_name_char(cursor->at[length]))
        length++;
    while (length > 0 && !tr_zone_find_named(cursor->at, length, out))
        length--;
    cursor->at += length;
    return length > 0;
}
