#include "compilers/assets/timbre/timbre.h"

#include "base/text.h"
#include "compilers/assets/timbre/sound_reader.h"
#include "compilers/formats/kerosene/kaud.h"

enum { BLOCK_FRAMES = 4096, MOST_GAIN = 1000 };

static const double QUIET_PEAK = 0.05;

bool timbre_check_setting(const Pair *pair, Error *err)
{
    PairList alone = {(Pair *)pair, 1, 1};
    double number = pairs_number(&alone, pair->key, -1);
    const char *wanted = NULL;
    if (text_equal(pair->key, "encoding"))
        wanted =
            text_equal_any_case(pair->value, "adpcm") || text_equal_any_case(pair->value, "pcm16")
                ? NULL
                : "adpcm or pcm16";
    else if (text_equal(pair->key, "gain"))
        wanted = number > 0 && number <= MOST_GAIN
                     ? NULL
                     : "a number above 0 and up to 1000, with a point for its decimals";
    else if (text_equal(pair->key, "mono"))
        wanted = pairs_switch(&alone, "mono", false) == pairs_switch(&alone, "mono", true)
                     ? NULL
                     : "1 or 0";
    else if (text_equal(pair->key, "loopstart") || text_equal(pair->key, "loopend"))
        wanted = number >= 0 && number <= UINT32_MAX && number == floor(number)
                     ? NULL
                     : "a count of frames";
    else
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "\"%.40s\" is none of file, encoding, gain, mono, loopstart and loopend",
                         pair->key);
    return !wanted
           || error_set(err, ERROR_INPUT, "bad_asset", "%s must be %s, not \"%.40s\"", pair->key,
                        wanted, pair->value);
}

static bool refuse_as_long(const Kaud *sound, uint64_t frames, Error *err)
{
    return error_set(
        err, ERROR_INPUT, "bad_asset",
        "it runs for %.0f minutes or more, which is over the engine's %d MiB for a sound",
        floor((double)frames / sound->rate / 60), KAUD_MOST_BYTES >> 20);
}

static bool encode(AssetWork *work, SoundReader *reader, const SoundShape *shape, Kaud *sound,
                   Error *err)
{
    float *block = arena_take(work->scratch, (size_t)BLOCK_FRAMES * shape->channels, sizeof *block);
    float gain = (float)pairs_number(&work->settings, "gain", 1);
    for (size_t frames; (frames = sound_reader_read(reader, block, BLOCK_FRAMES));) {
        if (!kaud_holds(sound, sound->frames + frames))
            return refuse_as_long(sound, sound->frames + frames, err);
        for (size_t i = 0; i < frames * sound->channels; i++)
            block[i] =
                gain
                * (sound->channels == shape->channels ? block[i]
                                                      : (block[2 * i] + block[2 * i + 1]) / 2);
        kaud_append(sound, block, frames);
    }
    if (sound->frames < shape->frames)
        return error_set(
            err, ERROR_INPUT, "bad_asset",
            "it is cut short or damaged: its header promises %llu frames, and it holds %u",
            (unsigned long long)shape->frames, sound->frames);
    return sound->frames || error_set(err, ERROR_INPUT, "bad_asset", "it holds no sound");
}

static bool set_loop(const PairList *settings, const SoundShape *shape, Kaud *sound, Error *err)
{
    bool is_given = pairs_get(settings, "loopstart") || pairs_get(settings, "loopend");
    double start = is_given ? pairs_number(settings, "loopstart", 0) : (double)shape->loop_start;
    double end =
        is_given ? pairs_number(settings, "loopend", sound->frames) : (double)shape->loop_end;
    end = smaller(end, sound->frames);
    if (start >= end && start > 0)
        return !is_given
               || error_set(err, ERROR_INPUT, "bad_asset",
                            "its loop starts at frame %.0f, and it or the sound ends at %.0f",
                            start, end);
    sound->loop_start = (uint32_t)start;
    sound->loop_end = (uint32_t)end;
    return true;
}

static void advise(AssetWork *work, const SoundShape *shape, const Kaud *sound)
{
    AssetProblems *problems = &work->result.problems;
    const char *file = work->order->origin;
    if (sound->peak > 1)
        asset_warn(work->arena, problems, "odd_asset", file,
                   "it reaches %.2f times full scale, and is clipped", sound->peak);
    if (sound->peak < QUIET_PEAK)
        asset_warn(work->arena, problems, "odd_asset", file,
                   "it is all but silent: its peak is %.3f of full scale", sound->peak);
    if (sound->channels == 2 && !pairs_get(&work->settings, "mono"))
        asset_warn(work->arena, problems, "odd_asset", file,
                   "it is stereo, so the engine cannot place it in the world; set `mono` to 1, or "
                   "to 0 to keep it so");
    if (shape->is_lossy && sound->is_adpcm)
        asset_warn(work->arena, problems, "odd_asset", file,
                   "it is compressed with loss already, and loses more as ADPCM");
}

static bool compile(AssetWork *work, SoundReader *reader, const SoundShape *shape, Error *err)
{
    if (shape->channels > 2)
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "it has %u channels, and the engine plays 1 or 2", shape->channels);
    const char *encoding = pairs_get(&work->settings, "encoding");
    Kaud sound = {pairs_switch(&work->settings, "mono", false) ? 1 : shape->channels, shape->rate,
                  !encoding || text_equal_any_case(encoding, "adpcm"), .file.arena = work->arena};
    if (!kaud_holds(&sound, shape->frames))
        return refuse_as_long(&sound, shape->frames, err);
    if (!encode(work, reader, shape, &sound, err) || !set_loop(&work->settings, shape, &sound, err))
        return false;
    advise(work, shape, &sound);
    work->result.data = kaud_finish(&sound);
    return true;
}

bool timbre_compile(AssetWork *work, Error *err)
{
    SoundReader *reader;
    SoundShape shape;
    if (!sound_reader_open(work->scratch, work->source, &reader, &shape, err))
        return false;
    bool ok = compile(work, reader, &shape, err);
    sound_reader_close(reader);
    return ok;
}
