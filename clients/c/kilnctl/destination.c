#include "clients/c/kilnctl/destination.h"

#include "contract/outputs.h"

const Flag OUTPUT_FLAG = {"output", 'o', "DIR", "The folder for the results."};
const Flag INSTALL_FLAG = {"install", 0, "GAME_DIR",
                           "Copies the game's files into this folder, such as id1, and puts leak "
                           "and portal files beside the map."};
const Flag ARTIFACT_FLAG = {"artifact", 0, "NAME",
                            "Only the artifacts of this name, such as *.bsp. May be repeated."};

size_t destination_name_artifacts(Remote *remote)
{
    TextList names = flags_values(remote->arguments, &ARTIFACT_FLAG);
    LIST_PUSH(remote->arena, &names, NULL);
    kiln_set_artifacts(remote->client, names.items);
    return names.count - 1;
}

bool destination_read(Remote *remote, Destination *out, Error *err)
{
    const Arguments *arguments = remote->arguments;
    *out = (Destination){0};
    bool installs = flags_value(arguments, &INSTALL_FLAG) != NULL;
    if (!installs && !flags_value(arguments, &OUTPUT_FLAG))
        return error_set(err, ERROR_USAGE, "usage", "%s needs --output DIR or --install GAME_DIR",
                         arguments->command->name);
    if (installs && !flags_require_folder(arguments, &INSTALL_FLAG, &out->game, err))
        return false;
    size_t named = destination_name_artifacts(remote);
    if (installs && !flags_value(arguments, &OUTPUT_FLAG))
        return !named
               || error_set(err, ERROR_USAGE, "usage",
                            "--artifact chooses the files of the output folder, so it needs -o");
    if (!flags_require_folder(arguments, &OUTPUT_FLAG, &out->output, err))
        return false;
    return outputs_check(remote->arena, out->output, "manifest.json", NULL, err)
           && (named || outputs_check(remote->arena, out->output, "report.json", NULL, err));
}

KilnStatus destination_fill(Remote *remote, const Destination *destination, const char *id)
{
    return destination->game
               ? kiln_install(remote->client, id, destination->game, destination->output)
               : kiln_download(remote->client, id, destination->output);
}
