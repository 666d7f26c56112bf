#include "compilers/input/recipe/schema.h"

#define FIELDS(...) \
    (const RonField[]) \
    { \
        __VA_ARGS__, \
        { \
            NULL \
        } \
    }
#define RECORD(...) (&(const RonType){FORM_RECORD, FIELDS(__VA_ARGS__)})
#define ENUM(...) (&(const RonType){FORM_ENUM, FIELDS(__VA_ARGS__)})
#define LIST_OF(type) (&(const RonType){FORM_LIST, .item = (type)})
#define MAP_OF(type) (&(const RonType){FORM_MAP, .item = (type)})
#define WRAPPED(type) (&(const RonType){FORM_WRAPPED, .item = (type)})

static const RonType ANY = {FORM_ANY}, REAL = {FORM_REAL}, SWITCH = {FORM_SWITCH},
                     STRING = {FORM_STRING};
static const RonType COUNT = {FORM_INTEGER, .most = UINT32_MAX};
static const RonType INTEGER = {FORM_INTEGER, .least = INT32_MIN, .most = INT32_MAX};
static const RonType VEC2 = {FORM_TUPLE, .item = &REAL, .length = 2};
static const RonType VEC3 = {FORM_TUPLE, .item = &REAL, .length = 3};
static const RonType QUATERNION = {FORM_TUPLE, .item = &REAL, .length = 4};
static const RonType AXIS = {FORM_ENUM, FIELDS({"X"}, {"Y"}, {"Z"})};
static const RonType POSE = {FORM_RECORD, FIELDS({"translation", &VEC3}, {"rotation", &QUATERNION}),
                             "Pose"};

static const RonType PARAMETERS = {
    FORM_MAP, .item = ENUM({"Float", WRAPPED(&REAL)}, {"Color", WRAPPED(&VEC3)},
                           {"Int", WRAPPED(&INTEGER)}, {"Bool", WRAPPED(&SWITCH)})};
static const RonType BINDING = {
    FORM_RECORD, FIELDS({"material", &STRING}, {"params", &PARAMETERS, FIELD_DEFAULTED}),
    .or_string = true};

static const RonType GEOMETRY;

static const RonField SHAPES[] = {
    {"Cuboid", RECORD({"size", &VEC3})},
    {"ChamferedCuboid", RECORD({"size", &VEC3}, {"bevel", &REAL})},
    {"Cylinder", RECORD({"radius", &REAL}, {"height", &REAL}, {"segments", &COUNT})},
    {"Extrusion", RECORD({"profile", LIST_OF(&VEC2)}, {"depth", &REAL})},
    {"Revolve",
     RECORD({"profile", LIST_OF(&VEC2)}, {"segments", &COUNT}, {"sweep", &REAL, FIELD_DEFAULTED})},
    {"Hull", RECORD({"points", LIST_OF(&VEC3)})},
    {"Difference", RECORD({"solid", &GEOMETRY}, {"cutters", LIST_OF(&GEOMETRY)})},
    {"Union", RECORD({"solids", LIST_OF(&GEOMETRY)})},
    {"Array", RECORD({"solid", &GEOMETRY}, {"count", &COUNT}, {"step", &POSE})},
    {"Mirror", RECORD({"solid", &GEOMETRY}, {"plane", RECORD({"axis", &AXIS}, {"offset", &REAL})})},
    {NULL},
};

static const RonField GEOMETRY_FIELDS[] = {
    {"shape", &(const RonType){FORM_ENUM, SHAPES}},
    {"pose", &POSE},
    {"cut_slot", &STRING, FIELD_OPTION},
    {"portal", &STRING, FIELD_OPTION},
    {NULL},
};
static const RonType GEOMETRY = {FORM_RECORD, GEOMETRY_FIELDS, "Geometry"};

static const RonField ELEMENT_FIELDS[] = {
    {"id", &STRING},
    {"geometry", &GEOMETRY},
    {"material_slot", &STRING},
    {"cut_material_slot", &STRING, FIELD_OPTION},
    {"uv", ENUM({"Planar"}, {"Box"}, {"Cylindrical", RECORD({"axis", &AXIS})}), FIELD_DEFAULTED},
    {"collision", ENUM({"None"}, {"Bounds"}, {"Hull"}), FIELD_DEFAULTED},
    {"side", ENUM({"Exterior"}, {"Interior"}), FIELD_DEFAULTED},
    {"standalone", &SWITCH, FIELD_DEFAULTED},
    {"far", &SWITCH, FIELD_DEFAULTED},
    {NULL},
};
static const RonType ELEMENT = {FORM_RECORD, ELEMENT_FIELDS, "Element"};
static const RonType SOCKET = {FORM_RECORD, FIELDS({"id", &STRING}, {"pose", &POSE}), "Socket"};
static const RonType PART = {
    FORM_RECORD,
    FIELDS({"id", &STRING}, {"elements", LIST_OF(&ELEMENT)}, {"sockets", LIST_OF(&SOCKET)}),
    "Part"};

static const RonField ATTACHMENT_FIELDS[] = {
    {"socket", &STRING},
    {"target", &STRING},
    {"target_socket", &STRING},
    {"facing", ENUM({"Opposed"}, {"Aligned"}), FIELD_DEFAULTED},
    {NULL},
};

static const RonField INSTANCE_FIELDS[] = {
    {"id", &STRING},
    {"part", &STRING},
    {"pose", &POSE},
    {"attach", &(const RonType){FORM_RECORD, ATTACHMENT_FIELDS, "Attachment"}, FIELD_OPTION},
    {"materials", MAP_OF(&BINDING)},
    {"group", &STRING, FIELD_OPTION},
    {NULL},
};
static const RonType INSTANCE = {FORM_RECORD, INSTANCE_FIELDS, "Instance"};
static const RonType GROUP = {
    FORM_RECORD, FIELDS({"id", &STRING}, {"storey", &INTEGER, FIELD_OPTION}), "MergeGroup"};

static const RonField ROOM_FIELDS[] = {
    {"id", &STRING},
    {"size", &VEC3},
    {"pose", &POSE, FIELD_DEFAULTED},
    {"group", &STRING, FIELD_OPTION},
    {"portals", LIST_OF(&STRING), FIELD_DEFAULTED},
    {NULL},
};
static const RonType ROOM = {FORM_RECORD, ROOM_FIELDS, "Room"};

static const RonField RECIPE_FIELDS[] = {
    {"version", &COUNT, FIELD_DEFAULTED},
    {"id", &STRING},
    {"grid", &REAL, FIELD_OPTION},
    {"parts", LIST_OF(&PART)},
    {"instances", LIST_OF(&INSTANCE)},
    {"merged", &SWITCH, FIELD_DEFAULTED},
    {"groups", LIST_OF(&GROUP), FIELD_DEFAULTED},
    {"rooms", LIST_OF(&ROOM), FIELD_DEFAULTED},
    {"materials", MAP_OF(&BINDING)},
    /* Not ashlar's, which stores neither in a recipe. A tool that does is told so by name. */
    {"terrain", &ANY, FIELD_DEFAULTED},
    {"lods", &ANY, FIELD_DEFAULTED},
    {NULL},
};
const RonType RECIPE_TYPE = {FORM_RECORD, RECIPE_FIELDS, "BuildingRecipe"};

static const RonField HIT_FIELDS[] = {
    {"solid", &GEOMETRY},
    {"pose", &POSE, FIELD_DEFAULTED},
    {"slot", &STRING},
    {"collapse", &SWITCH, FIELD_DEFAULTED},
    {NULL},
};
const RonType DAMAGE_LOG_TYPE = {FORM_LIST, .item = &(const RonType){FORM_RECORD, HIT_FIELDS}};

static const RonType BAKE = {
    FORM_RECORD,
    FIELDS({"graph", &STRING}, {"params", &PARAMETERS, FIELD_DEFAULTED}, {"resolution", &COUNT})};

static const RonField FILES_FIELDS[] = {
    {"base_color", &STRING, FIELD_OPTION},
    {"normal", &STRING, FIELD_OPTION},
    {"orm", &STRING, FIELD_OPTION},
    {"height", &STRING, FIELD_OPTION},
    {"emissive", &STRING, FIELD_OPTION},
    {"baked_from", &BAKE, FIELD_OPTION},
    {NULL},
};

static const RonField SURFACES[] = {
    {"Plain"},
    {"Files", &(const RonType){FORM_RECORD, FILES_FIELDS}},
    {"Graph", WRAPPED(&BAKE)},
    {"Shader", RECORD({"graph", &STRING}, {"params", &PARAMETERS, FIELD_DEFAULTED})},
    {NULL},
};

static const RonField DEFINITION_FIELDS[] = {
    {"base_color", &VEC3, FIELD_DEFAULTED},
    {"roughness", &REAL, FIELD_DEFAULTED},
    {"metallic", &REAL, FIELD_DEFAULTED},
    {"emissive", &VEC3, FIELD_DEFAULTED},
    {"tile_metres", &VEC2, FIELD_DEFAULTED},
    {"uv_offset", &VEC2, FIELD_DEFAULTED},
    {"tile_scale", &REAL, FIELD_OPTION},
    {"strands", &ANY, FIELD_OPTION},
    {"alpha", ENUM({"Opaque"}, {"Mask", RECORD({"cutoff", &REAL})}), FIELD_DEFAULTED},
    {"double_sided", &SWITCH, FIELD_DEFAULTED},
    {"diffuse_transmission", &REAL, FIELD_DEFAULTED},
    {"surface", &(const RonType){FORM_ENUM, SURFACES}, FIELD_DEFAULTED},
    {NULL},
};
static const RonType DEFINITION = {FORM_RECORD, DEFINITION_FIELDS, "MaterialDefinition"};
const RonType LIBRARY_TYPE = {FORM_RECORD, FIELDS({"materials", MAP_OF(&DEFINITION)})};
