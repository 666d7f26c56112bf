#include "compilers/radiance/targets/quake3_tone.h"

#include "compilers/formats/image/image.h"
#include "compilers/radiance/lights/dialect_quake3.h"

Tone quake3_tone(const Settings *settings)
{
    Keys world = settings->world;
    double contrast = clamp(key_number(world, KEY_TONE_CONTRAST), -255, 255);
    return (Tone){settings,
                  larger(key_number_or(world, KEY_TONE_BRIGHTNESS, 1), 0),
                  larger(key_number_or(world, KEY_TONE_GAMMA, 1), 0.01),
                  key_number(world, KEY_TONE_EXPOSURE),
                  larger(key_number_or(world, KEY_TONE_COMPENSATION, 1), 0.01),
                  259 * (contrast + 255) / (255 * (259 - contrast)),
                  quake3_is_srgb(world, KEY_SRGB_LIGHT, KEY_NO_SRGB_LIGHT)};
}

void quake3_bytes(const Tone *tone, Vec3 light, double scale, uint8_t out[3])
{
    /* The engine doubles what is stored once more than Quake's does. */
    light = vec3_scale(settings_bytes(tone->settings, light), 0.5 * scale * tone->brightness);
    for (int i = 0; i < 3 && tone->gamma != 1; i++)
        light.at[i] = 255 * pow(light.at[i] / 255, 1 / tone->gamma);
    double most = colour_brightest(light);
    if (tone->exposure > 0 && most > 0)
        light = vec3_scale(light, 255 * (1 - exp(-most / tone->exposure)) / most);
    light = vec3_scale(colour_limited(light, 255), 1 / tone->compensation);
    for (int i = 0; i < 3 && tone->contrast != 1; i++)
        light.at[i] = clamp(tone->contrast * (light.at[i] - 128) + 128, 0, 255);
    for (int i = 0; i < 3 && tone->is_srgb; i++)
        light.at[i] = round(255 * linear_to_srgb(smaller(light.at[i] / 255, 1)));
    colour_to_bytes(light, out);
}
