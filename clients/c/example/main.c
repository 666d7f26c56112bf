/* Compiles a map on a server:
 *
 *     cc main.c $(pkg-config --cflags --libs kilnclient) -o example
 *     ./example SERVER TOKEN PUBLIC_KEY MAP DIR
 *
 * PUBLIC_KEY is the second line of the server's kilnd.pub. */
#include <kilnclient.h>
#include <stdio.h>

static void print_event(void *context, const char *event_json)
{
    fprintf(context, "%s\n", event_json);
}

int main(int count, char **words)
{
    if (count != 6) {
        fprintf(stderr, "usage: %s SERVER TOKEN PUBLIC_KEY MAP DIR\n", words[0]);
        return KILN_USAGE;
    }
    KilnClient *client = kiln_open(words[1], words[2]);
    kiln_set_callbacks(client, print_event, NULL, stdout);

    const char *const parameters[] = {"quality=fast", NULL};
    char id[KILN_ID_SIZE];
    KilnStatus status = kiln_trust(client, words[3]);
    if (status == KILN_OK)
        status = kiln_submit(client, words[4], NULL, parameters, id);
    if (status == KILN_OK)
        status = kiln_follow(client, id);
    if (status == KILN_OK)
        status = kiln_download(client, id, words[5]);
    if (status != KILN_OK)
        fprintf(stderr, "%s [%s]\n", kiln_error_message(client), kiln_error_code(client));
    kiln_close(client);
    return (int)status;
}
