#include "compilers/resonance/reverb.h"

static const double SPEED_OF_SOUND = 13504; /* units a second */
static const double AIR_LOSS_PER_UNIT[BAND_COUNT] = {2e-6, 1e-5, 6e-5, 3e-4};
static const double LEAST_PREDELAY = 0.002;

enum { BAND_500_HZ = 1 };

Reverb reverb_of(const Flights *flights)
{
    double path = larger(flights->length, 1);
    double variance = flights->length_squared - flights->length * flights->length;
    Reverb reverb = {
        .mean_free_path = path,
        .predelay = clamp(flights->first_length / SPEED_OF_SOUND, LEAST_PREDELAY, MOST_PREDELAY),
        .openness = clamp(flights->escaped, 0, 1),
        .diffusion = smaller(sqrt(larger(variance, 0)) / path, 1),
    };
    for (int band = 0; band < BAND_COUNT; band++) {
        double loss_per_unit = AIR_LOSS_PER_UNIT[band] - flights->log_kept[band] / path;
        reverb.rt60[band] =
            clamp(log(1e6) / (SPEED_OF_SOUND * loss_per_unit), LEAST_RT60, MOST_RT60);
        reverb.absorption[band] = 1 - exp(flights->log_kept[band]);
    }
    reverb.wet =
        0.6 * pow(1 - reverb.openness, 1.5) * clamp(reverb.rt60[BAND_500_HZ] / 1.5, 0.15, 1);
    return reverb;
}

static double mix(double from, double to, double share)
{
    return from + (to - from) * share;
}

static double mix_geometric(double from, double to, double share)
{
    return from * pow(to / from, share);
}

Reverb reverb_mix(const Reverb *from, const Reverb *to, double share)
{
    Reverb mixed = {
        .mean_free_path = mix_geometric(from->mean_free_path, to->mean_free_path, share),
        .predelay = mix(from->predelay, to->predelay, share),
        .openness = mix(from->openness, to->openness, share),
        .wet = mix(from->wet, to->wet, share),
        .diffusion = mix(from->diffusion, to->diffusion, share),
    };
    for (int band = 0; band < BAND_COUNT; band++) {
        mixed.rt60[band] = mix_geometric(from->rt60[band], to->rt60[band], share);
        mixed.absorption[band] = mix(from->absorption[band], to->absorption[band], share);
    }
    return mixed;
}

static bool within_ratio(double a, double b, double ratio)
{
    return larger(a, b) < smaller(a, b) * ratio;
}

bool reverb_alike(const Reverb *a, const Reverb *b)
{
    for (int band = 0; band < BAND_COUNT; band++)
        if (!within_ratio(a->rt60[band], b->rt60[band], 1.25))
            return false;
    return within_ratio(a->mean_free_path, b->mean_free_path, 1.5)
           && fabs(a->openness - b->openness) < 0.15 && fabs(a->predelay - b->predelay) < 0.008;
}
