/* Gives Mbed TLS the system's random bytes, by the call that libsodium has for every system. */
#include <sodium.h>

int mbedtls_hardware_poll(void *context, unsigned char *output, size_t size, size_t *filled);

int mbedtls_hardware_poll(void *context, unsigned char *output, size_t size, size_t *filled)
{
    (void)context;
    randombytes_buf(output, size);
    *filled = size;
    return 0;
}
