#include "compilers/input/dialects/unsupported.h"

#include "base/text.h"

/* Each list is names between spaces. */
static const char CLASSES[] =
    " misc_model _decal _skybox func_illusionary_visblocker func_viscluster"
    " info_lighting info_no_dynamic_shadow info_hullshape info_compile_parameters"
    " prop_detail ";
static const char HAMMER_CLASSES[] =
    " prop_static info_overlay func_areaportal func_areaportalwindow func_occluder ";

static const char KEYS[] =
    /* ericw-tools */
    " _project_texture _project_mangle _surface_radiosity _surflight_style"
    " _surflight_color _surflight_atten _surflight_rescale _surflight_minlight_scale"
    " _surflightscale _surflightskyscale _sky_surface _sun_surface _suntexture _light_alpha"
    " _light_twosided _lightcolorscale _minlight_mottle _minlightMottle _autominlight"
    " _autominlight_target _spotlightautofalloff _dirt_off_radius _dirt_on_radius _bleed _soft"
    " _lmscale _lightmap_scale _world_units_per_luxel _lightgrid _noclipfaces _chop_order _hulls"
    " _omitbrushes"
    /* q3map2 */
    " _lightmapscale _ls _celshader _blocksize _smoothnormals _shadeangle _sn _smooth _floodlight"
    " _farplanedist _indexmap _extradist _filter _filterradius _minvertexlight"
    /* Half-Life's tools */
    " zhlt_lightflags zhlt_invisible zhlt_detaillevel zhlt_usemodel light_origin _fade"
    " _diffuse_light"
    /* Source's */
    " _fifty_percent_distance _zero_percent_distance _distance ";

/* These are on unless a mapper writes 0. */
static const char KEYS_THAT_TURN_OFF[] = " _castshadows _cs _receiveshadows _rs _chop ";

static bool is_listed(const char *list, const char *name)
{
    char word[40];
    return snprintf(word, sizeof word, " %s ", name) < (int)sizeof word && !strchr(name, ' ')
           && strcasestr(list, word);
}

bool unsupported_class(Dialect dialect, const char *name)
{
    return is_listed(CLASSES, name)
           || (dialect == DIALECT_SOURCE && is_listed(HAMMER_CLASSES, name));
}

bool unsupported_key(const Pair *pair, bool of_world)
{
    double number = 1;
    if (!*pair->value || !strchr(pair->key, '_'))
        return false;
    if (text_numbers(pair->value, &number, 1) == 1 && number == 0)
        return is_listed(KEYS_THAT_TURN_OFF, pair->key);
    return is_listed(KEYS, pair->key) || (!of_world && text_equal(pair->key, "_maxlight"));
}
