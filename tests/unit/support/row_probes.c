#include "tests/unit/support/row_probes.h"

#include "base/text.h"
#include "compilers/input/dialects/conditions.h"

/* clang-format off */
#define KEY(...) {ROW_KEY, __VA_ARGS__}
#define CLASS(...) {ROW_CLASS, __VA_ARGS__}
#define TEXTURE(...) {ROW_TEXTURE, __VA_ARGS__}
#define KEYWORD(...) {ROW_KEYWORD, __VA_ARGS__}
#define SURFACEPARM(...) {ROW_SURFACEPARM, __VA_ARGS__}

#define BOUNCE "'_bounce' '1' "
#define DIRT "'_dirt' '1' "
#define SUNS "'_sunlight' '90' '_sun2' '90' '_sunlight2' '90' '_sunlight3' '90' "
#define AIMED "'target' 'aim' "
#define TEMPLATE "'_surface' 'mark' "
#define EMITTER(texture) "'_surface' '" texture "' '_surface_radiosity' '1' 'light' '30' "
#define LAYER(keys) "{ 'classname' 'func_group' '_tb_type' '_tb_layer' " keys " }\n"
#define OMITTED "'_tb_layer_omit_from_export' '1' "
#define LAMP(keys) "{ 'classname' 'light' 'origin' '100 20 90' '_light' '200 200 200 99' " keys " }\n"
#define LOW_LAMP LAMP("'origin' '90 60 24'")
#define SKY "surfaceparm sky"
#define GLOW "q3map_surfacelight 500"

#define HALF_LIFE(names, ...) KEY(names, .dialects = IN_GOLDSRC, __VA_ARGS__)
#define OPAQUE "'zhlt_lightflags' '2' "
#define STUDIO "'model' 'models/shard.mdl' 'origin' '50 40 80' "
#define SHADOWING STUDIO "'zhlt_studioshadow' '1' "
#define SURFACE "'_tex' 'wall' '_light' '90' "
#define SUN(keys) "{ 'classname' 'light_environment' 'origin' '9 9 99' '_light' '40' 'pitch' '-50' " keys " }\n"
#define MODEL(keys) "{ 'classname' 'func_wall' " keys "\n" PROBE_CUBE "}\n"
#define WEDGE(keys) "{ " keys "\n{\n" PROBE_SIDE("0 0 0", "0 1 0", "0 0 1", "wall") \
    PROBE_SIDE("0 0 0", "0 0 1", "1 0 0", "wall") PROBE_SIDE("0 0 0", "1 0 0", "0 1 0", "wall") \
    PROBE_SIDE("0 0 16", "0 40 0", "40 0 0", "wall") "}\n}\n"
#define GROUP_WEDGE WEDGE("'classname' 'func_group'")

#define QUAKE3(names, ...) KEY(names, .dialects = IN_QUAKE3, __VA_ARGS__)
#define MESH "'model' 'models/shard.obj' "
#define PLACED(keys) "{ 'classname' 'misc_model' 'origin' '20 20 70' " MESH keys " }\n"
#define INDEXED "'_indexmap' 'ramp.tga' '_layers' '2' '_shader' 'land' "
#define TERRAIN(keys) .own = keys, .world = keys "\n" PROBE_BOX("32", "ground"), .texture = "ground"
#define TINTED LAMP("'_color' '1 0.5 0.2'")
#define FAINT "{ 'classname' 'light' 'origin' '100 20 90' 'light' '0.6' }\n"
#define AWNING_ROW(x) "( ( " x " 30 60 0 0 ) ( " x " 60 60 0 0 ) ( " x " 90 60 0 0 ) )\n"
#define AWNING "{ 'classname' 'func_group'\n{\npatchDef2\n{\nwall\n( 3 3 0 0 0 )\n(\n" AWNING_ROW("60") \
    AWNING_ROW("80") AWNING_ROW("100") ")\n}\n}\n}\n"
#define SPOT LAMP(AIMED)
#define GLOWING "{ 'classname' 'func_group'\n" PROBE_BOX("32", "glow") "}\n"
#define SUNNY "{ 'classname' 'func_group'\n" PROBE_BOX("32", "sunny") "}\n"

static const RowProbe PROBES[] = {
    /* Half-Life's own. */
    HALF_LIFE("_minlight", .value = "0.9"),
    HALF_LIFE("_minlight_color", .world = "'_minlight' '0.9'"),
    HALF_LIFE("_minlight_dirt", .world = "'_minlight' '0.9'"),
    HALF_LIFE("zhlt_detaillevel", .on = "func_detail func_group"),
    HALF_LIFE("zhlt_chopdown", .own = "'zhlt_detaillevel' '1'"),
    HALF_LIFE("zhlt_coplanarpriority", .on = "worldspawn", .world = "\n" PROBE_BOX("32", "red"),
        .more = "{ 'classname' 'func_group'\n" PROBE_BOX("32", "wall") "}\n"),
    HALF_LIFE("zhlt_coplanarpriority", .on = "groups", .more = "{ 'classname' 'func_group'\n" PROBE_BOX("64", "wall") "}\n"),
    HALF_LIFE("zhlt_transform", .value = "2 2 2"),
    HALF_LIFE("zhlt_usemodel", .value = "pillar"),
    HALF_LIFE("zhlt_minsmaxs", .value = "0 0 0 9 9 9"),
    HALF_LIFE("spawnflags", .on = "models", .class = "func_door", .value = "8", .world = "'_hlcsg_clipeconomy' '1'"),
    HALF_LIFE("_phong _phong_angle _smoothnormals", .value = "80", .world = "'_hlrad_smooth' '0'"),
    HALF_LIFE("zhlt_customshadow", .value = "0.5", .own = OPAQUE),
    HALF_LIFE("light_origin", .value = "aim"),
    HALF_LIFE("model_center", .value = "9 9 9", .own = "'light_origin' 'aim'"),
    HALF_LIFE("style", .on = "models", .more = "{ 'classname' 'info_texlights' 'red' '90' }\n"),
    HALF_LIFE("zhlt_copylight", .value = "aim"),
    HALF_LIFE("zhlt_studioshadow", .own = STUDIO),
    HALF_LIFE("zhlt_shadowmode scale", .own = SHADOWING),
    HALF_LIFE("xform", .value = "2 1 1", .own = SHADOWING),
    HALF_LIFE("body skin", .value = "1", .own = SHADOWING),
    HALF_LIFE("spawnflags", .on = "env_static", .own = STUDIO),
    HALF_LIFE("_sky", .on = "light light_spot", .own = AIMED),
    HALF_LIFE("_diffuse_light _diffuse_light2 _spread", .value = "20", .own = AIMED "'_sky' '1'"),
    HALF_LIFE("convertfrom", .value = "light_shadow"),
    HALF_LIFE("...", .on = "info_minlights", .name = "wall", .value = "0.9"),
    HALF_LIFE("...", .on = "info_smoothvalue", .name = "wall", .value = "120"),
    HALF_LIFE("_frange _fdist _fclass _fname _scale _texlightgap", .value = "30", .own = SURFACE),
    HALF_LIFE("_texcolor", .value = "255 0 0", .own = SURFACE),
    HALF_LIFE("_cone _cone2", .on = "light_surface", .value = "40", .own = "'_cone' '20'"),
    HALF_LIFE("angles pitch angle", .on = "light...", .value = "40", .own = "'target' 'nobody' '_cone' '60'"),
    HALF_LIFE("convertto", .value = "light_spot"),
    HALF_LIFE("_hlcsg_cliptype", .value = "precise", .more = GROUP_WEDGE),
    HALF_LIFE("_hlcsg_clipeconomy", .more = "{ 'classname' 'func_illusionary'\n" PROBE_CUBE "}\n"),
    HALF_LIFE("_hlcsg_nolightopt", .more = LAMP("'targetname' 'a'") LAMP("'targetname' 'a'")),
    HALF_LIFE("_hlcsg_wadinclude", .value = "wall", .leaves_textures_out = true),
    HALF_LIFE("_hlcsg_nowadautodetect", .leaves_textures_out = true),
    HALF_LIFE("_hlrad_nostudioshadow", .more = "{ 'classname' 'cycler' " SHADOWING "}\n"),
    HALF_LIFE("_hlrad_extra _hlrad_fast _hlrad_texreflectscale _hlrad_texreflectgamma _hlrad_notextures",
        .value = "1", .is_sampled = true),
    HALF_LIFE("_hlrad_colourscale _hlrad_colourgamma", .value = "1 0.5 0.2"),
    HALF_LIFE("_hlrad_pre25", .more = LOW_LAMP LOW_LAMP LOW_LAMP),
    HALF_LIFE("_hlrad_minlight", .value = "90"),
    HALF_LIFE("_hlrad_sky _hlrad_nospread", .more = SUN("'_spread' '20'")),
    HALF_LIFE("_hlrad_smooth _hlrad_smooth2", .value = "120"),
    HALF_LIFE("_hlrad_lights", .value = "more.rad"),
    HALF_LIFE("_hlrad_texlightgap", .value = "30", .more = LAMP(SURFACE)),
    HALF_LIFE("_hlrad_noopaque _hlrad_blockopaque", .more = MODEL(OPAQUE)),
    HALF_LIFE("cliptype", .value = "3", .more = WEDGE("'classname' 'func_illusionary'")),
    HALF_LIFE("hlrad", .is_sampled = true),
    HALF_LIFE("ambient", .value = "3 3 3"),
    CLASS("func_detail detail", .dialects = IN_GOLDSRC, .own = "'zhlt_detaillevel' '1'"),
    CLASS("light_shadow", .own = "'target' 'door' 'targetname' 'a'", .more = MODEL(OPAQUE "'targetname' 'door'")),
    CLASS("light_bounce", .own = "'target' 'door' 'targetname' 'a'", .more = MODEL("'targetname' 'door'")),
    CLASS("info_minlights", .own = "'wall' '0.9'"),
    CLASS("info_smoothvalue", .own = "'wall' '120'"),
    CLASS("env_static", .own = STUDIO),
    CLASS("info_compile_parameters", .own = "'nocliphull' '1'"),

    /* Quake 3's own. */
    QUAKE3("_color", .on = "worldspawn", .world = "'_ambient' '20'"),
    QUAKE3("_noshadersun _light_skyscale", .more = SUNNY),
    QUAKE3("_castshadows", .value = "1", .on = "models"),
    QUAKE3("_castshadows", .on = "points", .value = "1", .own = MESH),
    QUAKE3("_castshadows", .value = "0"),
    QUAKE3("model2", .value = "models/shard.obj", .own = "'_cs' '1'"),
    QUAKE3("_receiveshadows", .value = "0", .own = "'_cs' '1'"),
    QUAKE3("_receiveshadows", .when = &IS_NEGATIVE, .value = "-1"),
    QUAKE3("_phong_group", .on = "worldspawn groups", .world = "'_phong_angle' '120'",
        .own = "'_phong_angle' '120'", .more = LOW_LAMP, .target = "kerosene"),
    QUAKE3("_shadeangle", .on = "misc_model", .value = "170", .own = "'spawnflags' '4'"),
    QUAKE3("spawnflags", .on = "misc_model", .own = "'model' 'models/shard.ase'"),
    QUAKE3("_deviance", .on = "light...", .value = "20", .own = "'_samples' '4'"),
    QUAKE3("_shadeangle _bsp_np", .value = "100"),
    QUAKE3("_samples", .on = "light...", .own = "'_deviance' '20'"),
    QUAKE3("_frame", .value = "1", .own = "'model' 'models/shard.md3'"),
    QUAKE3("_skin", .value = "1", .own = "'model' 'models/shard.md3'"),
    QUAKE3("_remap...", .value = "*;textures/red"),
    QUAKE3("_target", .on = "misc_model", .value = "pillar"),
    QUAKE3("_target", .on = "_decal", .value = "aim"),
    QUAKE3("_clipdepth", .own = "'spawnflags' '2'", .more = PLACED("'spawnflags' '2'")),
    QUAKE3("_bsp_clipdepth", .more = PLACED("'spawnflags' '2'")),
    QUAKE3("_indexmap", .value = "ramp.tga", TERRAIN("'_layers' '2' '_shader' 'land'")),
    QUAKE3("_layers", .value = "2", TERRAIN("'_indexmap' 'ramp.tga' '_shader' 'land' 'layers' '1'")),
    QUAKE3("_shader", .value = "land", TERRAIN("'_indexmap' 'ramp.tga' '_layers' '2' 'shader' 'sea'")),
    QUAKE3("max", .on = "worldspawn", .value = "20 20", TERRAIN(INDEXED)),
    QUAKE3("_offsets max", .value = "900 900", TERRAIN(INDEXED)),
    QUAKE3("min", .value = "-500 -500", TERRAIN(INDEXED)),
    QUAKE3("_bsp_resize", .value = "1.5"),
    QUAKE3("_lightmapscale _lightmapsamplesize", .on = "misc_model", .own = "'spawnflags' '4'"),
    QUAKE3("_bsp_minsamplesize", .value = "40"),
    QUAKE3("_light_fast _light_areascale", .more = GLOWING),
    QUAKE3("_light_backsplash", .value = "9 9", .more = GLOWING),
    QUAKE3("_light_nofastpoint", .more = FAINT FAINT FAINT),
    QUAKE3("_light_patchshadows", .value = "0", .more = AWNING),
    QUAKE3("_light_spotscale", .more = SPOT),
    QUAKE3("_light_bouncescale _light_srgbtex", .world = "'_light_bounce' '1'"),
    QUAKE3("_light_nosrgbtex", .world = "'_light_bounce' '1' '_light_srgb' '1'"),
    QUAKE3("_light_dirtdepth _light_dirtscale _light_dirtgain", .world = "'_light_dirty' '1'"),
    QUAKE3("_light_dirtmode", .value = "1", .world = "'_light_dirty' '1'"),
    QUAKE3("_light_samples _light_filter", .value = "4", .is_sampled = true),
    QUAKE3("_light_srgbcolor", .more = TINTED),
    QUAKE3("_light_nosrgb _light_nosrgbcolor _light_nosrgblight", .world = "'_light_srgb' '1'", .more = TINTED),
    QUAKE3("_light_nodeluxe", .world = "'_light_deluxe' '1'"),
    QUAKE3("_light_gridambientscale _light_griddirectionality _light_gridambientdirectionality", .value = "0.5", .more = LOW_LAMP),
    QUAKE3("spawnflags", .on = "light...", .own = "'_color' '0.5 0.2 0.1'"),
    CLASS("_decal", .own = AIMED),
    KEYWORD("q3map_indexed", .more = "{ 'classname' 'func_group' " INDEXED "\n" PROBE_BOX("32", "probe") "}\n"),
    KEYWORD("q3map_surfaceModel", .value = "models/shard.obj 32 1 1 1 0 0 0"),
    KEYWORD("q3map_backsplash", .value = "90 20", .own = "q3map_surfacelight 50", .is_ceiling = true),
    KEYWORD("q3map_lightSubdivide", .value = "40", .own = "q3map_surfacelight 50", .is_ceiling = true),
    KEYWORD("q3map_bounce", .world = BOUNCE, .more = LOW_LAMP),
    KEYWORD("q3map_noFast", .own = "q3map_surfacelight 5", .world = "'_light_fast' '1'"),
    KEYWORD("cull", .value = "none", .own = GLOW),
    KEYWORD("polygonOffset", .own = "surfaceparm detail", .more = "{ 'classname' 'func_group'\n" PROBE_BOX("60", "wall") "}\n"),
    KEYWORD("q3map_forceMeta q3map_clipModel", .more = PLACED("'_remap' '*;textures/probe'")),
    KEYWORD("diffuseMap", .value = "textures/red.tga"),
    KEYWORD("q3map_tcGen", .value = "ivector ( 50 0 0 ) ( 0 50 0 )"),
    KEYWORD("q3map_tcMod", .value = "scale 2 3"),
    KEYWORD("q3map_alphaMod", .value = "set 0.25"),
    KEYWORD("q3map_colorMod", .value = "set ( 1 0.5 0 )", .own = "q3map_noVertexLight"),
    KEYWORD("q3map_baseShader q3map_cloneShader q3map_backShader q3map_remapShader q3map_deprecateShader",
        .value = "textures/glow"),
    KEYWORD("q3map_nonplanar", .own = "q3map_shadeAngle 100"),
    KEYWORD("q3map_noFog", .more = "{ 'classname' 'func_group'\n" PROBE_BOX("99", "mist") "}\n"),

    /* Any entity. */
    KEY("origin", .value = "90 90 90", .class = "light"),
    KEY("targetname", .on = "...", .value = "new", .is_in_instance = true),
    KEY("model", .value = "*1", .target = "quake"),
    KEY("angles", .on = "light...", .own = "'_project_texture' 'wall'"),
    KEY("angles pitch movedir", .on = "... points", .dialects = IN_ALL, .is_in_instance = true),
    KEY("point0 BasisNormal pushdir", .on = "...", .dialects = IN_ALL, .is_in_instance = true),
    KEY("axis", .on = "prop_door_rotating phys_motor phys_torque", .dialects = IN_ALL, .is_in_instance = true),
    KEY("angle", .on = "info_player_...", .target = "kerosene"),
    KEY("_nofill _lightgrid_hint", .own = "'origin' '900 0 0'"),
    KEY("_tb_layer_omit_from_export", .on = "func_group", .own = "'_tb_type' '_tb_layer'"),
    KEY("_tb_layer_omit_from_export", .own = "'_tb_type' '_tb_layer' '_tb_id' '1'",
        .more = LAMP("'_tb_layer' '1'"), .ignores_leaks = true),
    KEY("_tb_type", .value = "_tb_layer", .own = OMITTED),
    KEY("_tb_id", .value = "5", .own = "'_tb_type' '_tb_layer' " OMITTED, .more = LAMP("'_tb_layer' '5'")),
    KEY("_tb_group", .value = "5", .more = LAYER(OMITTED "'_tb_id' '5'")),

    /* Prefabs, instances and recipes. */
    KEY("_external_map", .value = "other.map"),
    KEY("_external_map_classname", .value = "func_group"),
    KEY("file", .on = "func_instance", .value = "other.map"),
    KEY("file", .value = "other.ron"),
    KEY("fixup_style", .value = "1"),
    KEY("replace...", .value = "$word changed"),
    KEY("damage", .value = "hit.damage.ron"),
    KEY("collision", .value = "declared"),

    /* The world. */
    KEY("_dialect", .dialects = IN_QUAKE, .value = "quake3"),
    KEY("_dialect", .value = "quake"),
    KEY("wad _wad", .value = "other.wad", .target = "quake"),
    KEY("_litwater", .dialects = IN_ALL & ~IN_QUAKE, .value = "0", .target = "kerosene",
        .more = "{ 'classname' 'func_water'\n" PROBE_CUBE "}\n"),
    KEY("_world_units_per_luxel", .on = "groups models", .world = "'_world_units_per_luxel' '16'"),
    KEY("_novanilla", .world = "'_world_units_per_luxel' '16'"),
    KEY("_lightgrid_dist", .world = "'_lightgrid' '1'"),
    KEY("_bouncescale _bouncecolorscale", .on = "worldspawn", .value = "0.5", .world = BOUNCE),
    KEY("_bouncestyled", .world = BOUNCE, .more = LAMP("'style' '1'"), .target = "qfusion"),
    KEY("_dirtdepth _dirtangle", .value = "20", .world = DIRT "'_minlight' '250'"),
    KEY("_dirtmode", .value = "1", .world = DIRT "'_minlight' '250'"),
    KEY("_dirt", .on = "worldspawn", .world = "'_minlight' '250'"),
    KEY("_dirtscale _dirtgain", .on = "worldspawn", .world = DIRT "'_minlight' '250'"),
    KEY("_minlight_dirt", .world = "'_minlight' '250'"),
    KEY("_minlight", .when = &IS_FRACTION, .value = "0.5"),
    KEY("_minlight _light _mingridlight", .on = "worldspawn groups models", .value = "200"),
    KEY("_minlight_color", .on = "worldspawn", .world = "'_minlight' '200'"),
    KEY("_minlight_color _minlight_exclude...", .own = "'_minlight' '200'"),
    KEY("_phong_angle _smoothnormals", .value = "80"),
    KEY("_phong_angle_concave", .value = "120", .world = "'_phong' '1'", .own = "'_phong' '1'", .more = LOW_LAMP),
    KEY("_phong_group", .world = "'_phong_angle' '120'", .own = "'_phong_angle' '120'", .more = LOW_LAMP),
    KEY("_mirrorinside", .on = "worldspawn", .dialects = IN_KEROSENE, .world = "\n" PROBE_BOX("32", "tools/water")),
    KEY("_mirrorinside", .on = "worldspawn", .value = "0", .world = "\n" PROBE_BOX("32", "tools/water")),
    KEY("_mirrorinside", .on = "groups", .class = "func_detail_illusionary"),
    KEY("_shadow_channel_mask", .more = "{ 'classname' 'func_group'\n" PROBE_CUBE "}\n"),
    KEY("_quadratic_attn", .own = "'_constant_attn' '9000'", .dialects = IN_SOURCE),
    KEY("_maxlight", .value = "10"),
    KEY("_anglescale", .value = "0.1"),
    KEY("_sunlight _sun2 _sunlight2 _sunlight3", .on = "worldspawn", .value = "90"),
    KEY("_addmin _minlight_mottle", .world = "'_minlight' '250'"),
    KEY("_spotlightautofalloff", .more = LAMP(AIMED)),
    KEY("_compilerstyle_start", .value = "40", .more = LAMP("'targetname' 'lamp'")),
    KEY("_compilerstyle_max", .value = "99", .world = "'_compilerstyle_start' '70'", .more = LAMP("'targetname' 'lamp'")),
    KEY("_extra4", .is_sampled = true),
    KEY("_soft", .is_sampled = true),
    KEY("_extra", .world = "'_soft' '2'", .is_sampled = true),
    KEY("_light_phong", .value = "0", .world = "'_phong_angle' '120'", .more = LOW_LAMP),
    KEY("_surflight_radiosity", .more = LAMP("'_surface' 'wall' '_light' '20'")),
    KEY("_surflight_subdivide", .value = "16", .more = LAMP("'_surface' 'wall' '_light' '20'")),
    KEY("_surflightscale _surflight_atten _surflight_minlight_scale", .on = "worldspawn groups models",
        .value = "9", .more = LAMP(EMITTER("red"))),
    KEY("_surflight_color", .on = "groups models", .value = "1 1 0", .more = LAMP(EMITTER("red")),
        .own = "'_shadow' '1'"),
    KEY("_surflight_rescale", .value = "0", .on = "groups models", .more = LAMP(EMITTER("red"))),
    KEY("_surflight_style", .on = "groups models", .more = LAMP(EMITTER("red"))),
    KEY("_surflight_targetname", .on = "groups models", .more = LAMP(EMITTER("red")) LAMP("'targetname' 'word'")),
    KEY("_surflightskyscale _surflightskydist", .value = "40", .more = LAMP(EMITTER("red") "'_surface_spotlight' '0'")),
    KEY("_emissivequality", .value = "high", .more = LAMP(EMITTER("wall"))),
    KEY("_surflightsubdivision", .value = "64", .world = "'_emissivequality' 'high'", .more = LAMP(EMITTER("wall"))),
    KEY("_sunlight_penumbra", .value = "20", .world = SUNS),
    KEY("_sunlight... _sun2_...", .on = "worldspawn", .world = SUNS),
    KEY("_ambient_dirt", .value = "-1", .more = "{ 'classname' 'light_environment' 'origin' '9 9 99' "
        "'_light' '9 9 9 9' '_ambient' '255 255 255 50' }\n"),
    KEY("_fog", .when = &NAMES_SHADER, .value = "textures/sfx/mist"),
    KEY("_minvertexlight", .when = &DIFFERS_FROM_MINLIGHT),

    /* Groups and models. */
    KEY("minlight", .on = "models", .name = "minlight", .value = "200"),
    KEY("_lightcolorscale", .value = "0.5", .more = LAMP("'_color' '1 0 0'")),
    KEY("_light_alpha _alpha", .value = "0.5", .own = "'_shadow' '1'"),
    KEY("_shadow", .on = "groups", .value = "-1"),
    KEY("_dirt", .on = "groups models", .value = "-1", .world = DIRT "'_minlight' '250'"),
    KEY("_bounce", .on = "groups models", .value = "-1", .world = BOUNCE, .own = "'_shadow' '1'", .more = LOW_LAMP),
    KEY("_castshadows", .on = "groups", .value = "0"),
    KEY("_castshadows", .on = "models", .value = "1"),
    KEY("_switchableshadow", .class = "func_door"),
    KEY("switchshadstyle", .value = "40", .own = "'_switchableshadow' '1'", .target = "kerosene"),
    KEY("_targetname", .on = "models", .class = "func_door", .own = "'_switchableshadow' '1'", .target = "quake",
        .more = "{ 'classname' 'func_door' 'targetname' 'word' '_switchableshadow' '1'\n" PROBE_CUBE "}\n"),
    KEY("_surflight_group", .on = "groups models", .texture = "mark", .more = LAMP(TEMPLATE)),
    KEY("target", .on = "rotate_...", .value = "aim"),
    KEY("_litwater", .value = "0", .texture = "*water", .world = "\n" PROBE_BOX("32", "*water")),
    KEY("_noambient", .texture = "*water", .world = "\n" PROBE_BOX("32", "*water")),
    KEY("_noclipfaces", .on = "models", .own = "'_mirrorinside' '1'"),
    KEY("_noclipfaces", .texture = "*water", .world = "\n" PROBE_BOX("32", "*water") PROBE_BOX("24", "*water")),
    KEY("_chop_order _chop", .on = "worldspawn", .world = "\n" PROBE_BOX("32", "red"),
        .more = "{ 'classname' 'func_group'\n" PROBE_BOX("32", "wall") "}\n"),
    KEY("_chop_order _chop", .on = "groups", .more = "{ 'classname' 'func_group'\n" PROBE_BOX("64", "wall") "}\n"),
    KEY("_omitbrushes", .ignores_leaks = true),
    KEY("zhlt_embedlightmapresolution", .when = &EMBEDS_LIGHTMAP, .world = "'zhlt_embedlightmap' '1'",
        .own = "'zhlt_embedlightmap' '1'"),

    /* Lights. */
    KEY("_surface", .when = &COUNTS_CUT_FACES, .value = "wall", .more = "{ 'classname' 'func_group'\n" PROBE_CUBE "}\n"),
    KEY("_style", .when = &ANIMATES_SWITCHED_LIGHT, .own = "'targetname' 'lamp'"),
    KEY("_style", .target = "qfusion"),
    KEY("style", .on = "light...", .target = "qfusion"),
    KEY("_targetname", .target = "quake"),
    KEY("_spawnflags", .when = &STARTS_UNLIKE_NAMESAKE, .own = "'targetname' 'lamp'", .more = LAMP("'targetname' 'lamp'")),
    KEY("_spawnflags", .dialects = IN_QUAKE3, .value = "3"),
    KEY("_spawnflags _nostaticlight", .own = "'targetname' 'lamp'", .target = "qfusion", .value = "1"),
    KEY("target", .value = "aim"),
    KEY("_cone _cone2 _exponent", .dialects = IN_GOLDSRC, .on = "light light_spot", .value = "25",
        .own = AIMED "'_cone2' '60'"),
    KEY("_angle _softangle radius", .on = "light light...", .value = "25", .own = AIMED),
    KEY("_sun", .own = "'origin' '40 40 120' " AIMED),
    KEY("_fade", .dialects = IN_QUAKE3, .own = "'spawnflags' '3'"),
    KEY("_falloff", .value = "90"),
    KEY("_radius _spread _deviance", .value = "20"),
    KEY("_samples", .dialects = IN_QUAKE, .own = "'_deviance' '20'"),
    KEY("_dirtscale _dirtgain", .world = DIRT),
    KEY("_cone", .dialects = IN_QUAKE, .value = "50", .own = AIMED),
    KEY("_nonudge", .own = "'origin' '64 24 127.95'"),
    KEY("_dirt_off_radius", .value = "90", .world = DIRT, .own = "'_dirt_on_radius' '200'"),
    KEY("_dirt_on_radius", .value = "200", .world = DIRT, .own = "'_dirt_off_radius' '90'"),
    KEY("_suntexture", .own = "'_sun' '1' " AIMED),
    KEY("_surface_radiosity", .own = "'_surface' 'wall'"),
    KEY("_surface_is_sky _surflight_minlight_scale", .on = "light...", .own = EMITTER("wall")),
    KEY("_surface", .value = "blue", .more = "{ 'classname' 'func_wall'\n" PROBE_BOX("32", "blue") "}\n"),
    KEY("_surface_offset _surface_spotlight _surflight_group", .value = "20", .own = "'_surface' 'wall' 'light' '40'"),
    KEY("_project_texture", .value = "wall"),
    KEY("_project_mangle _project_fov", .value = "40 -60 0", .own = "'_project_texture' 'wall'"),
    KEY("...", .on = "info_texlights", .name = "wall"),
    KEY("_tex", .value = "red"),
    KEY("radius", .value = "300", .own = "'origin' '-8 8 8' 'wet' '0.9'"),
    KEY("rt60 wet openness predelay", .value = "0.07"),

    /* Classes. */
    CLASS("detail", .own = "'zhlt_detaillevel' '1'"),
    CLASS("door door_rotating movelinear platform rotating tracktrain brush water liquid ladder illusionary "
          "trigger_...", .target = "kerosene"),
    CLASS("button breakable wall_toggle physbox areaportal occluder", .target = "quake", .alias_target = "kerosene"),
    CLASS("prop_static", .dialects = IN_KEROSENE, .own = "'model' 'shard'"),
    CLASS("rotate_...", .own = AIMED),
    CLASS("info_texlights", .own = "'wall' '255 255 255 900'"),
    CLASS("env_acoustic_override", .own = "'wet' '0.9'"),

    /* Textures. */
    TEXTURE("+...", .name = "+0probe"),
    TEXTURE("-...", .name = "-0probe"),
    TEXTURE("{...", .class = "func_wall", .target = "kerosene"),
    TEXTURE("...region", .class = "func_door", .ignores_leaks = true),
    TEXTURE("...antiregion", .more = LAMP("'origin' '50 50 30'")),
    TEXTURE("null solidhint clipbevel...", .target = "kerosene"),

    /* Shaders. */
    KEYWORD("surfaceparm", .value = "nodraw"),
    KEYWORD("qer_editorImage map", .value = "textures/red.tga"),
    KEYWORD("animMap", .value = "5 textures/red.tga"),
    KEYWORD("q3map_lightImage", .value = "textures/red.tga", .own = GLOW),
    KEYWORD("q3map_lightRGB", .own = GLOW),
    KEYWORD("q3map_surfaceLight tessSize", .value = "10"),
    KEYWORD("q3map_skyLight", .value = "90", .own = SKY, .is_ceiling = true),
    KEYWORD("q3map_sun q3map_sunExt", .value = "1 0 0 90 30 60", .own = SKY, .is_ceiling = true),
    KEYWORD("q3map_shadeAngle", .value = "80"),
    KEYWORD("q3map_globalTexture", .own = "q3map_textureSize 8 8"),
    KEYWORD("deformVertexes", .value = "autosprite"),
    KEYWORD("q3map_forceSunlight", .when = &IS_VERTEX_LIT, .own = "surfaceparm nolightmap"),
    SURFACEPARM("alphashadow", .own = "surfaceparm trans"),
    SURFACEPARM("structural", .when = &IS_TRANSLUCENT_WALL, .own = "surfaceparm trans"),
    SURFACEPARM("trigger", .when = &IS_SOLID),
};
/* clang-format on */

const RowProbe *row_probe_at(size_t index)
{
    return index < COUNT_OF(PROBES) ? &PROBES[index] : NULL;
}

/* Here "..." is a name like any other, unless it ends a longer one. */
static bool lists(const char *list, const char *word)
{
    char spelling[64];
    for (RowName name; row_next_name(&list, &name);) {
        snprintf(spelling, sizeof spelling, "%.*s", (int)name.length, name.text);
        if (text_equal(spelling, word) || (spelling[0] == '_' && names_fit_exactly(spelling, word)))
            return true;
    }
    return false;
}

static bool is_for(const RowProbe *probe, const Row *row, Dialect dialect, const char *on)
{
    const char *names = row->names;
    RowName name;
    row_next_name(&names, &name);
    char first[64];
    snprintf(first, sizeof first, "%s%.*s", name.has_optional_underscore ? "_" : "",
             (int)name.length, name.text);
    return probe->kind == row->kind && probe->when == row->when && lists(probe->names, first)
           && (!probe->dialects || (probe->dialects & 1U << dialect))
           && (!probe->on || lists(probe->on, on));
}

const RowProbe *row_probe(const Row *row, Dialect dialect, const char *on)
{
    static const RowProbe NONE = {ROW_KEY};
    for (size_t i = 0; i < COUNT_OF(PROBES); i++)
        if (is_for(&PROBES[i], row, dialect, on))
            return &PROBES[i];
    return &NONE;
}
